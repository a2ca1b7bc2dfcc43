"""The changes table as sentences: each told once, with the filters behind it."""

from dataclasses import dataclass

import pandas as pd

from crowdvoice.core.parquet import to_frame, to_table
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import HANDFUL, Record, records
from crowdvoice.trends.changes import (
    CHANGES_SCHEMA,
    MEASURES,
    RATING,
    drop_redundant,
)
from crowdvoice.trends.periods import Windows, choose_windows
from crowdvoice.trends.reviews import Reviews
from crowdvoice.trends.stretches import in_both_periods, with_sides

POINTS_A_CHANGE = 3
SIDES = (0, 1)

Span = tuple[pd.Timestamp, pd.Timestamp]


@dataclass(frozen=True)
class Comparison:
    """A domain or an item in two periods. Each pair has the earlier period's figure first.

    Attributes:
        sizes: the analysed reviews, as `filters` find them.
        has_ratings: if not, `ratings` are the shares of positive labels.
        counts: by subject, the reviews that make it.
    """

    spans: list[Span]
    filters: list[Record]
    sizes: list[int]
    ratings: list[float | None]
    has_ratings: bool
    counts: dict[str, list[int]]
    is_tested: bool

    @property
    def has_enough_reviews(self) -> bool:
        return min(self.sizes) >= HANDFUL


def describe_comparisons(
    insights: Insights, items: pd.DataFrame
) -> dict[tuple[str, str], Comparison]:
    """By scope and name. A domain whose analysed reviews do not span two periods has none."""
    trends, rated = insights.trends, insights.rated_domains
    chosen = {x: choose_windows(daily, insights.settings) for x, daily in trends.daily.items()}
    if not (periods := {domain: windows for domain, windows in chosen.items() if windows}):
        return {}
    tested = trends.tests[ITEM_KEY].drop_duplicates().merge(items, how="left")
    own, comparisons = items[items["domain"].isin(periods)], {}
    for scope, compared, domains in (
        ("domain", in_both_periods(trends.reviews, periods), {x: x for x in periods}),
        (
            "item",
            with_sides(trends.reviews, periods).among("item", own["item"]),
            dict(zip(own["item"], own["domain"], strict=True)),
        ),
    ):
        cells = compared.totals([scope, "side"], reviews="count(*)", rating="avg(score)")
        cells = cells.set_index([scope, "side"])
        sizes, means = cells["reviews"].to_dict(), cells["rating"].dropna().to_dict()
        counts, names = _counts(insights, compared, scope), set(tested[scope])
        for name, domain in domains.items():
            comparisons[scope, name] = Comparison(
                _spans(periods[domain]),
                _filters(scope, name, periods[domain]),
                [sizes.get((name, side), 0) for side in SIDES],
                [means.get((name, side)) for side in SIDES],
                domain in rated,
                counts.get(name, {}),
                name in names,
            )
    return comparisons


def _counts(insights: Insights, sided: Reviews, scope: str) -> dict[str, Record]:
    found: dict[str, Record] = {}
    for cell in records(sided.count(insights.subjects, [scope, "side"], ["subject"])):
        pair = found.setdefault(cell[scope], {}).setdefault(cell["subject"], [0, 0])
        pair[int(cell["side"])] = cell["reviews"]
    return found


def describe_changes(insights: Insights) -> list[Record]:
    """Ratings come first, then rises. A theme is told by its plainest measure that moved."""
    changes = to_frame(to_table(insights.trends.changes, CHANGES_SCHEMA))
    measures = changes["measure"].map([RATING, *MEASURES].index)
    is_rating = changes["measure"] == RATING
    plainest = changes.assign(is_rating=is_rating).iloc[measures.argsort(kind="stable")]
    told = plainest.drop_duplicates([*ITEM_KEY, "theme_id", "point_id", "is_rating"]).sort_index()
    rows = drop_redundant(told).sort_values(
        ["is_rating", "direction"], ascending=False, kind="stable"
    )
    described = records(rows.merge(insights.items[[*ITEM_KEY, "item"]], how="left"))
    for change in described:
        days = pd.DatetimeIndex(
            [change[name] for name in ("before_from", "after_from", "after_to")]
        )
        windows = Windows(*days)
        scope = "item" if change["item"] else "domain"
        subject = (
            {"point": change["point_id"]} if change["point_id"] else {"theme": change["theme_id"]}
        )
        periods = _filters(scope, change[scope], windows)
        for side, period in zip(("before", "after"), periods, strict=True):
            filters = {
                "out_of": period | {"analysed": "yes"},
                "reviews": period | subject,
                "negative": period | subject | {"sentiment": "negative"},
            }
            names = MEASURES.get(change["measure"], ())
            change[f"{side}_filters"] = [filters[name] for name in names]
        is_up = change["direction"] == "up"
        change |= {
            "spans": _spans(windows),
            "has_ratings": change["domain"] in insights.rated_domains,
            "began": change["began"] and pd.Timestamp(change["began"]),
            "is_worse": change["measure"] != "mentions" and is_up != change["is_rating"],
        }
        if change["is_rating"]:
            change["accounted"] = records(insights.trends.accounting_for(change)[:POINTS_A_CHANGE])
    return described


def _spans(windows: Windows) -> list[Span]:
    return [(windows.before_from, windows.before_to), (windows.after_from, windows.after_to)]


def _filters(scope: str, name: str, windows: Windows) -> list[Record]:
    """For each period. A domain is compared by its items that have reviews in both."""
    spans = _spans(windows)
    own = {scope: name} | ({"spanning": _dates(*spans[0], *spans[1])} if scope == "domain" else {})
    return [own | {"from": _dates(first), "to": _dates(last)} for first, last in spans]


def _dates(*days: pd.Timestamp) -> str:
    return ",".join(day.date().isoformat() for day in days)
