"""The changes table as sentences: each told once, with the filters behind it."""

from dataclasses import dataclass

import pandas as pd

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import HANDFUL, Record, records
from crowdvoice.trends.changes import (
    CHANGES_SCHEMA,
    MEASURES,
    RATING,
    drop_redundant,
    in_both_periods,
)
from crowdvoice.trends.periods import Windows, choose_windows

POINTS_A_CHANGE = 3


@dataclass(frozen=True)
class Comparison:
    """The analysed reviews of a domain or an item in each period."""

    windows: Windows
    before: int
    after: int
    is_tested: bool

    @property
    def has_enough_reviews(self) -> bool:
        return min(self.before, self.after) >= HANDFUL


def describe_comparisons(
    insights: Insights, items: pd.DataFrame
) -> dict[tuple[str, str | None], Comparison]:
    """By domain and `item_id`, which is None for the whole domain.

    A domain whose analysed reviews do not span two periods has none.
    """
    tests = insights.trends.tests
    tested = {
        (each["domain"], each["item_id"]) for each in records(tests[ITEM_KEY].drop_duplicates())
    }
    tested |= {(domain, None) for domain, _ in tested}
    comparisons = {}
    for domain, rows in insights.analysed.groupby("domain"):
        if windows := choose_windows(rows["day"], insights.settings):
            sided = rows[["item_id", "day"]].assign(side=windows.side_of(rows["day"]))
            sizes = sided.groupby(["item_id", "side"]).size().to_dict()
            for side, size in in_both_periods(sided, windows)["side"].value_counts().items():
                sizes[None, side] = size
            for item_id in (None, *items.loc[items["domain"] == domain, "item_id"]):
                key = str(domain), item_id
                before, after = (sizes.get((item_id, side), 0) for side in (0, 1))
                comparisons[key] = Comparison(windows, before, after, key in tested)
    return comparisons


def describe_changes(insights: Insights) -> list[Record]:
    """Ratings come first, then rises. A theme is told by its plainest measure that moved."""
    changes = insights.table("changes", CHANGES_SCHEMA.names)
    measures = changes["measure"].map([RATING, *MEASURES].index)
    is_rating = changes["measure"] == RATING
    plainest = changes.assign(is_rating=is_rating).iloc[measures.argsort(kind="stable")]
    told = plainest.drop_duplicates([*ITEM_KEY, "theme_id", "point_id", "is_rating"]).sort_index()
    rows = drop_redundant(told).sort_values(
        ["is_rating", "direction"], ascending=False, kind="stable"
    )
    described = records(rows.merge(insights.items[[*ITEM_KEY, "item", "name"]], how="left"))
    for change in described:
        days = pd.DatetimeIndex(
            [change[name] for name in ("before_from", "after_from", "after_to")]
        )
        windows = Windows(*days)
        spans = (windows.before_from, windows.before_to), (windows.after_from, windows.after_to)
        scope = (
            {"item": change["item"]}
            if change["item"]
            else {"domain": change["domain"], "spanning": _dates(*spans[0], *spans[1])}
        )
        subject = (
            {"point": change["point_id"]} if change["point_id"] else {"theme": change["theme_id"]}
        )
        for side, (first, last) in zip(("before", "after"), spans, strict=True):
            period = scope | {"from": _dates(first), "to": _dates(last)}
            filters = {
                "out_of": period | {"analysed": "yes"},
                "reviews": period | subject,
                "negative": period | subject | {"sentiment": "negative"},
            }
            names = MEASURES.get(change["measure"], ())
            change[f"{side}_filters"] = [filters[name] for name in names]
        change["spans"] = spans
        change["began"] = change["began"] and pd.Timestamp(change["began"])
        if change["is_rating"]:
            change["accounted"] = records(insights.trends.accounting_for(change)[:POINTS_A_CHANGE])
    return described


def _dates(*days: pd.Timestamp) -> str:
    return ",".join(day.date().isoformat() for day in days)
