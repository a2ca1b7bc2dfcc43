"""Writes the report's pages into an empty folder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

from crowdvoice.core.progress import track
from crowdvoice.core.reuse import Reuse
from crowdvoice.core.streams import beside
from crowdvoice.report.analysed import REASONS
from crowdvoice.report.health import Health
from crowdvoice.report.insights import Insights
from crowdvoice.report.page_writer import Page, PageWriter, Spread
from crowdvoice.report.pages import Pages
from crowdvoice.report.rendering import Record
from crowdvoice.report.review_browser import write_browser_data
from crowdvoice.report.scripts import write_script
from crowdvoice.report.shards import browsed_count
from crowdvoice.report.spreadsheet import write_points
from crowdvoice.report.wording import Wording

PAGES = ("index", "health", "reviews", "compare")
SPREADSHEET = "points.xlsx"
PAGES_A_PIECE = 50
ENTRIES = (*(f"{name}.html" for name in PAGES), SPREADSHEET, "items", "points", "data", "assets")


def write_pages(
    folder: Path,
    insights: Insights,
    health: Health,
    spread: Spread | None = None,
    reuse: Reuse | None = None,
) -> None:
    """With `spread`, other processes begin on the items' pages while this one does the rest."""
    wording, pages = Wording(insights.language), Pages(insights)
    for name in ("items", "points", "data"):
        (folder / name).mkdir()
    with beside() as start, beside() as hand_over:
        accounts = start(health.for_its_page)
        start(write_browser_data, folder / "data", pages, wording, reuse)
        start(health.write_left_out, folder / "data" / "left_out.csv")
        start(_write_assets, folder / "assets", wording)
        write = PageWriter(
            folder, wording.language, _for_every_page(pages) | health.for_every_page()
        )
        overview, of_items = pages.overview(), list(_pages_of("item", pages.each_item()))
        starts = range(0, len(of_items), PAGES_A_PIECE)
        # An iterator over a list, from which two threads can draw.
        pieces = iter([of_items[at : at + PAGES_A_PIECE] for at in starts])
        if spread:
            hand_over(list, spread(replace(write), pieces))
        write(track(_pages_of("point", pages.each_point()), "point pages", len(pages.point_pages)))
        contents = {"index": overview | {"totals": accounts.result()["totals"]}}
        contents["health"] = accounts.result()
        write(Page(f"{x}.html", f"{x}.html", contents.get(x, {})) for x in PAGES)
        write_points(folder / SPREADSHEET, pages.points, insights.items, wording)
        write(track(chain.from_iterable(pieces), "item pages", len(pages.items)))


def _pages_of(kind: str, named: Iterable[tuple[str, Record]]) -> Iterator[Page]:
    return (Page(f"{kind}.html", f"{kind}s/{name}.html", values) for name, values in named)


def _for_every_page(pages: Pages) -> dict[str, Any]:
    insights = pages.insights
    items = insights.items.set_index("item")
    counted = ("rating", "label", "credibility", "why_not_analysed")
    whole = insights.reviews.totals(
        ["domain", "language"],
        first="min(day)",
        last="max(day)",
        timed="bool_or(is_timed)",
        **{name: f"count({name})" for name in counted},
    )
    is_multilingual = whole["language"].nunique() > 1
    return {
        "REASONS": REASONS,
        "review_count": insights.count,
        "browsed_count": browsed_count(insights.count),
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
