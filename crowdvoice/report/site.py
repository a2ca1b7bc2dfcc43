"""Writes the report's pages into an empty folder."""

from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment

from crowdvoice.core.progress import track
from crowdvoice.report.aggregates import describe_splits, describe_themes, summarise
from crowdvoice.report.analysed import REASONS
from crowdvoice.report.changes import describe_changes, describe_comparisons
from crowdvoice.report.digests import (
    best_reviews,
    by_item_and_side,
    digest_sentences,
    digest_spans,
    few_reviews,
)
from crowdvoice.report.health import Health
from crowdvoice.report.insights import Insights
from crowdvoice.report.points import PointLists
from crowdvoice.report.quotes import rank_quotes
from crowdvoice.report.rendering import Record, grouped, make_environment, records
from crowdvoice.report.review_browser import write_browser_data
from crowdvoice.report.sentiment import describe_sentiment, sharpest_disagreements
from crowdvoice.report.suggestions import describe_waiting, drafts_for
from crowdvoice.report.texts import fetch_texts
from crowdvoice.report.timeline import timelines

PAGES = ("index", "health", "reviews", "compare")
ENTRIES = (*(f"{name}.html" for name in PAGES), "items", "data", "assets")
# These keep the overview quick to open. The browser and the tables hold everything.
MAX_DOMAINS, MAX_ITEMS_A_DOMAIN, MAX_ITEMS = 50, 200, 1000


def write_pages(folder: Path, insights: Insights, health: Health) -> None:
    shown = _shown_items(insights.items)
    with ThreadPoolExecutor(1) as thread:
        browsing = thread.submit(write_browser_data, folder / "data", insights, list(shown["item"]))
        _write_html(folder, insights, health, shown)
        browsing.result()
    health.write_left_out(folder / "data" / "left_out.csv")
    _write_assets(folder / "assets")


def _write_html(folder: Path, insights: Insights, health: Health, shown: pd.DataFrame) -> None:
    changes, comparisons = describe_changes(insights), describe_comparisons(insights, shown)
    quotes = rank_quotes(insights, shown)
    spans, sharpest = digest_spans(insights, shown), sharpest_disagreements(insights)
    best, few = best_reviews(insights, shown), few_reviews(insights, shown)
    lists = [PointLists.of(insights, scope, shown[scope]) for scope in ("domain", "item")]
    texts = fetch_texts(insights, spans, sharpest, best, few, *(each.candidates for each in lists))
    cards = _cards(insights, quotes, shown, digest_sentences(spans, texts), changes)
    polarity = describe_sentiment(insights, sharpest.merge(texts))

    environment = make_environment()
    environment.globals |= {"by": insights.settings.by, **_totals(insights)}
    environment.globals["points"] = {each.scope: each.describe(texts, changes) for each in lists}
    environment.globals |= health.for_every_page()
    pages: dict[str, dict[str, Any]] = {
        "index": {
            "domains": _domains(insights, quotes, cards, polarity, changes),
            "comparisons": comparisons,
            **describe_waiting(insights),
        },
        "health": health.for_its_page(),
    }
    for name in PAGES:
        _render(
            environment, f"{name}.html", folder / f"{name}.html", root="", **pages.get(name, {})
        )
    (folder / "items").mkdir()
    item_pages = _item_pages(insights, cards, best.merge(texts), few.merge(texts))
    for key, values in track(item_pages.items(), "item pages"):
        path = folder / "items" / f"{key}.html"
        _render(environment, "item.html", path, root="../", comparisons=comparisons, **values)


def _shown_items(items: pd.DataFrame) -> pd.DataFrame:
    """The largest. The domains take turns, so each has its largest."""
    turn = items.groupby("domain").cumcount()
    chosen = turn[turn < MAX_ITEMS_A_DOMAIN].sort_values(kind="stable").index[:MAX_ITEMS]
    return items.loc[chosen.sort_values()]


def _cards(
    insights: Insights,
    quotes: pd.DataFrame,
    items: pd.DataFrame,
    sentences: dict[str, list[Record]],
    changes: list[Record],
) -> list[Record]:
    figures = summarise(insights.reviews, ["item"]).drop(columns="reviews")
    counts = dict.fromkeys(["analysed", *REASONS], int)
    cards = records(
        items.merge(figures, how="left").fillna(dict.fromkeys(counts, 0)).astype(counts)
    )
    themes = describe_themes(insights, quotes, "item", items["item"])
    drafts = drafts_for(insights, items)
    for card in cards:
        card["drafts"] = drafts.get(card["item"], [])
        card["themes"] = themes.get(card["item"], [])
        card["digest"] = sentences.get(card["item"], [])
        card["changes"] = [change for change in changes if change["item"] == card["item"]]
    return cards


def _domains(
    insights: Insights,
    quotes: pd.DataFrame,
    cards: list[Record],
    polarity: dict[str, Record],
    changes: list[Record],
) -> list[Record]:
    figures = summarise(insights.reviews, ["domain"]).nlargest(MAX_DOMAINS, "reviews")
    themes = describe_themes(insights, quotes, "domain", figures["domain"])
    splits = describe_splits(insights, "domain", figures["domain"])
    item_counts = insights.items["domain"].value_counts()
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


def _item_pages(
    insights: Insights, cards: list[Record], best: pd.DataFrame, few: pd.DataFrame
) -> dict[str, dict[str, Any]]:
    """By item: what its page shows."""
    by_key = {card["item"]: card for card in cards}
    series, splits = timelines(insights, cards), describe_splits(insights, "item", list(by_key))
    best_of, few_of = by_item_and_side(best), grouped(few, "item")
    return {
        key: {
            "item": card,
            "series": series.get(key),
            "best": best_of.get(key, {}),
            "splits": splits.get(key, []),
            "few": few_of.get(key, []),
        }
        for key, card in by_key.items()
    }


def _totals(insights: Insights) -> dict[str, Any]:
    days = insights.reviews["day"].dropna()
    return {
        "review_count": len(insights.reviews),
        "item_count": len(insights.items),
        "domain_count": insights.reviews["domain"].nunique(),
        "period": (days.min(), days.max()) if len(days) else None,
        "item_names": dict(insights.items[["item", "name"]].to_numpy().tolist()),
    }


def _render(environment: Environment, template: str, path: Path, **values: Any) -> None:
    path.write_text(environment.get_template(template).render(**values), encoding="utf-8")


def _write_assets(folder: Path) -> None:
    from plotly.offline import get_plotlyjs

    folder.mkdir()
    for asset in files("crowdvoice.report").joinpath("assets").iterdir():
        (folder / asset.name).write_bytes(asset.read_bytes())
    (folder / "plotly.js").write_text(get_plotlyjs(), encoding="utf-8")
