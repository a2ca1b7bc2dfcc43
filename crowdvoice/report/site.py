"""Writes the report's pages into an empty folder."""

from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.progress import track
from crowdvoice.core.settings import ReportSettings
from crowdvoice.report.browsing import write_browsing_data
from crowdvoice.report.groups import describe_splits, summarise
from crowdvoice.report.insights import Insights, Record, grouped, records
from crowdvoice.report.movements import describe_changes, domain_windows
from crowdvoice.report.polarity import describe_polarity
from crowdvoice.report.quotations import REVIEW_COLUMNS, best_reviews, digests
from crowdvoice.report.rendering import HANDFUL, make_environment
from crowdvoice.report.suggestions import describe_waiting, drafts_for
from crowdvoice.report.themes import describe_themes, rank_quotes
from crowdvoice.report.timeline import timeline

PAGES = ("index", "health", "reviews", "compare")
ENTRIES = (*(f"{name}.html" for name in PAGES), "items", "data", "assets")
# These keep the overview quick to open. The browser and the tables hold everything.
MAX_DOMAINS, MAX_ITEMS_A_DOMAIN, MAX_ITEMS = 50, 200, 1000


@dataclass(frozen=True)
class Health:
    """How the tables came to be. With no workspace there are no standings and no checks."""

    rejected: dict[str, int]
    standings: dict[str, dict[str, Any]] = field(default_factory=dict)
    checks: dict[str, Any] | None = None


def write_pages(folder: Path, tables: Path, health: Health, settings: ReportSettings) -> None:
    insights, environment = Insights(tables, settings), make_environment()
    changes, windows = describe_changes(insights), domain_windows(insights)
    shown = _shown_items(insights.items)
    quotes = rank_quotes(insights)
    cards = _cards(insights, quotes, shown, changes)
    environment.globals |= {"by": settings.by, **vars(health), **_totals(insights)}
    pages: dict[str, dict[str, Any]] = {
        "index": {
            "domains": _domains(insights, quotes, cards, changes),
            "windows": windows,
            **describe_waiting(insights),
        },
        "health": _health(insights),
    }
    for name in PAGES:
        _render(
            environment, f"{name}.html", folder / f"{name}.html", root="", **pages.get(name, {})
        )
    _write_item_pages(folder / "items", environment, insights, cards, windows=windows)
    write_browsing_data(folder / "data", insights, list(shown["item"]))
    _write_assets(folder / "assets")


def _shown_items(items: pd.DataFrame) -> pd.DataFrame:
    """The largest. The domains take turns, so each has its largest."""
    turn = items.groupby("domain").cumcount()
    chosen = turn[turn < MAX_ITEMS_A_DOMAIN].sort_values(kind="stable").index[:MAX_ITEMS]
    return items.loc[chosen.sort_values()]


def _cards(
    insights: Insights, quotes: pd.DataFrame, items: pd.DataFrame, changes: list[Record]
) -> list[Record]:
    figures = summarise(insights.reviews, ["item"]).drop(columns="reviews")
    cards = records(items.merge(figures, how="left"))
    themes, sentences = describe_themes(insights, quotes, "item"), digests(insights, items)
    drafts = drafts_for(insights, items)
    for card in cards:
        card["drafts"] = drafts.get(card["item"], [])
        card["themes"], card["digest"] = (
            themes.get(card["item"], []),
            sentences.get(card["item"], []),
        )
        card["changes"] = [change for change in changes if change["item"] == card["item"]]
    return cards


def _domains(
    insights: Insights, quotes: pd.DataFrame, cards: list[Record], changes: list[Record]
) -> list[Record]:
    figures = summarise(insights.reviews, ["domain"]).nlargest(MAX_DOMAINS, "reviews")
    themes, splits = (
        describe_themes(insights, quotes, "domain"),
        describe_splits(insights, "domain"),
    )
    polarity, item_counts = describe_polarity(insights), insights.items["domain"].value_counts()
    domains = records(figures)
    for domain in domains:
        name = domain["domain"]
        domain |= {
            "item_count": int(item_counts[name]),
            "themes": themes.get(name, []),
            "splits": splits.get(name, []),
            "polarity": polarity.get(name),
            "cards": [card for card in cards if card["domain"] == name],
            "changes": [change for change in changes if change["domain"] == name],
        }
    return domains


def _write_item_pages(
    folder: Path, environment: Environment, insights: Insights, cards: list[Record], **values: Any
) -> None:
    folder.mkdir()
    reviews = insights.reviews[[*REVIEW_COLUMNS, "review_id", "share"]]
    rows_of = reviews.groupby("item").indices
    complaints = insights.taken[insights.taken["negative"]].merge(
        reviews[["review_id", "row", "item"]]
    )
    complaints_of = complaints.groupby("item").indices
    best, splits = (
        best_reviews(
            insights, insights.items[insights.items["item"].isin([c["item"] for c in cards])]
        ),
        describe_splits(insights, "item"),
    )
    few = grouped(reviews[reviews.groupby("item")["row"].transform("size") < HANDFUL], "item")
    for card in track(cards, "item pages"):
        key, series = card["item"], None
        if card["reviews"] >= HANDFUL:
            series = timeline(
                reviews.iloc[rows_of[key]],
                complaints.iloc[complaints_of.get(key, [])],
                card["themes"],
            )
        own = {"best": best.get(key, {}), "splits": splits.get(key, []), "few": few.get(key, [])}
        _render(
            environment,
            "item.html",
            folder / f"{key}.html",
            root="../",
            item=card,
            series=series,
            **own,
            **values,
        )


def _totals(insights: Insights) -> dict[str, Any]:
    days = insights.reviews["day"].dropna()
    return {
        "review_count": len(insights.reviews),
        "item_count": len(insights.items),
        "domain_count": insights.reviews["domain"].nunique(),
        "period": (days.min(), days.max()) if len(days) else None,
        "item_names": dict(insights.items[["item", "name"]].to_numpy().tolist()),
    }


def _health(insights: Insights) -> dict[str, Any]:
    languages = insights.reviews["language"].value_counts().sort_index()
    sources = summarise(insights.reviews, ["source", "domain"])
    return {
        "sources": records(sources.sort_values("reviews", ascending=False, kind="stable")),
        "duplicates": len(insights.stored) - len(insights.reviews),
        "unsupported": languages.drop(list(SUPPORTED_LANGUAGES), errors="ignore").to_dict(),
        "capabilities": insights.manifest["capabilities"],
    }


def _render(environment: Environment, template: str, path: Path, **values: Any) -> None:
    path.write_text(environment.get_template(template).render(**values), encoding="utf-8")


def _write_assets(folder: Path) -> None:
    from plotly.offline import get_plotlyjs

    folder.mkdir()
    for asset in files("crowdvoice.report").joinpath("assets").iterdir():
        (folder / asset.name).write_bytes(asset.read_bytes())
    (folder / "plotly.js").write_text(get_plotlyjs(), encoding="utf-8")
