"""Writes the report's pages into an empty folder."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, Template

from crowdvoice.core.progress import track
from crowdvoice.core.streams import beside
from crowdvoice.report import review_browser
from crowdvoice.report.analysed import REASONS
from crowdvoice.report.health import Health
from crowdvoice.report.insights import Insights
from crowdvoice.report.pages import Pages
from crowdvoice.report.rendering import Record, make_environment
from crowdvoice.report.review_browser import write_browser_data, write_script
from crowdvoice.report.spreadsheet import write_points
from crowdvoice.report.wording import Wording

PAGES = ("index", "health", "reviews", "compare")
SPREADSHEET = "points.xlsx"
ENTRIES = (*(f"{name}.html" for name in PAGES), SPREADSHEET, "items", "points", "data", "assets")


def write_pages(folder: Path, insights: Insights, health: Health) -> None:
    wording = Wording(insights.language)
    pages = Pages(insights)
    with beside() as start:
        accounts = start(health.for_its_page)
        start(write_browser_data, folder / "data", pages, wording)
        start(health.write_left_out, folder / "data" / "left_out.csv")
        start(_write_assets, folder / "assets", wording)
        environment = make_environment(wording)
        environment.globals |= _for_every_page(pages) | health.for_every_page()
        _write_html(folder, environment, pages.overview(), accounts.result())
        _write_item_and_point_pages(folder, environment, pages)
        write_points(folder / SPREADSHEET, pages.points, insights.items, wording)


def _write_html(folder: Path, environment: Environment, overview: Record, accounts: Record) -> None:
    contents = {"index": overview | {"totals": accounts["totals"]}, "health": accounts}
    for name in PAGES:
        template = environment.get_template(f"{name}.html")
        _render(template, folder / f"{name}.html", root="", **contents.get(name, {}))


def _write_item_and_point_pages(folder: Path, environment: Environment, pages: Pages) -> None:
    for kind, each, count in (
        ("item", pages.each_item(), len(pages.items)),
        ("point", pages.each_point(), len(pages.point_pages)),
    ):
        (own := folder / f"{kind}s").mkdir()
        template = environment.get_template(f"{kind}.html")
        for name, values in track(each, f"{kind} pages", count):
            _render(template, own / f"{name}.html", root="../", **values)


def _render(template: Template, path: Path, /, **values: Any) -> None:
    path.write_text(template.render(**values), encoding="utf-8")


def _for_every_page(pages: Pages) -> dict[str, Any]:
    insights = pages.insights
    items = insights.items.set_index("item")
    counted = ("rating", "label", "credibility", "why_not_analysed")
    timed = insights.reviews.changed(
        lambda rows: rows.assign(is_timed=rows["posted_at"].dt.tz_localize(None) > rows["day"])
    )
    whole = timed.totals(
        ["domain", "language"],
        first=("day", "min"),
        last=("day", "max"),
        timed=("is_timed", "sum"),
        **{name: (name, "count") for name in counted},
    )
    is_multilingual = whole["language"].nunique() > 1
    return {
        "REASONS": REASONS,
        "review_count": insights.count,
        "browsed_count": min(insights.count, review_browser.MOST_BROWSED),
        "item_count": len(items),
        "domain_count": whole["domain"].nunique(),
        "period": (whole["first"].min(), whole["last"].max()) if whole["first"].count() else None,
        "has": {
            "times": whole["timed"].any(),
            "ratings": whole["rating"].any(),
            "labels": whole["label"].any(),
            "credibility": whole["credibility"].any(),
            "languages": is_multilingual,
            "unanalysed": whole["why_not_analysed"].any(),
            "themes": len(insights.themes) > 0,
            "points": insights.has_points,
            "groups": len(items) > 1 or bool(insights.splits),
        },
        "filtered_columns": list(
            dict.fromkeys([*["language"] * is_multilingual, *insights.splits])
        ),
        "item_names": items["short_name"].to_dict(),
        "item_pages": set(pages.items["item"]),
        "point_pages": pages.point_pages,
    }


def _write_assets(folder: Path, wording: Wording) -> None:
    from plotly.offline import get_plotlyjs

    folder.mkdir()
    for asset in files("crowdvoice.report").joinpath("assets").iterdir():
        (folder / asset.name).write_bytes(asset.read_bytes())
    (folder / "plotly.js").write_text(get_plotlyjs(), encoding="utf-8")
    write_script(folder / "words.js", "const WORDS =", wording.for_scripts())
