"""A domain's counts in each stretch of days, from which any of its windows can be added up."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from crowdvoice.trends.counts import POINT_KEY, THEME_KEY
from crowdvoice.trends.periods import Windows
from crowdvoice.trends.reviews import COMPLAINTS, TAKEN, Reviews

STRETCH, CELL = ["item_id", "day"], ["item_id", "side"]
COUNTED = ["reviews", "negative"]
IN_STRETCHES = "SELECT place, item_id, score, first AS day FROM own JOIN {} USING (day)"
SIDED = """
    SELECT own.*, (day >= after_from)::INT AS side FROM own JOIN {} USING (domain)
    WHERE day BETWEEN before_from AND after_to
"""


@dataclass(frozen=True)
class Counts:
    """Each table is by item, and by a stretch's first `day` or else by `side`.

    Attributes:
        sizes: the `reviews`.
        scores: the `reviews` with each `score`.
        themes, complaints: the `reviews` that raise each, and how many of those are `negative`.
    """

    sizes: pd.DataFrame
    scores: pd.DataFrame
    themes: pd.DataFrame
    complaints: pd.DataFrame

    @classmethod
    def by_stretch(cls, reviews: Reviews, every: list[Windows]) -> "Counts":
        """No window begins, turns or ends within a stretch."""
        ends = (each.after_to + pd.Timedelta(days=1) for each in every)
        starts = (day for each in every for day in (each.before_from, each.after_from))
        firsts = pd.DatetimeIndex(sorted({*starts, *ends}))
        days = pd.date_range(firsts[0], firsts[-1], inclusive="left")
        stretches = pd.DataFrame(
            {"day": days, "first": firsts[firsts.searchsorted(days, "right") - 1]}
        )
        recent, size = reviews.changed(IN_STRETCHES, stretches), "count(*)"
        return cls(
            recent.totals(STRETCH, reviews=size),
            recent.totals([*STRETCH, "score"], reviews=size),
            recent.count(TAKEN, STRETCH),
            recent.count(COMPLAINTS, STRETCH, POINT_KEY),
        )

    def by_side(self, windows: Windows) -> "Counts":
        """Of the items that have reviews on both sides."""

        def added(rows: pd.DataFrame, key: list[str]) -> pd.DataFrame:
            sided = rows.assign(side=windows.side_of(rows["day"]))
            counted = [name for name in COUNTED if name in rows]
            return sided.groupby([*CELL, *key], as_index=False)[counted].sum()

        sizes = added(self.sizes, [])
        items = sizes["item_id"][sizes["item_id"].duplicated()].tolist()
        keyed = (self.scores, ["score"]), (self.themes, THEME_KEY), (self.complaints, POINT_KEY)
        tables = sizes, *(added(*each) for each in keyed)
        return Counts(*(rows[rows["item_id"].isin(items)] for rows in tables))


def with_sides(reviews: Reviews, periods: Mapping[str, Windows]) -> Reviews:
    """Those in either of their domain's periods, each with its `side`."""
    windows = pd.DataFrame(map(vars, periods.values())).assign(domain=list(periods))
    return reviews.changed(SIDED, windows)


def in_both_periods(reviews: Reviews, periods: Mapping[str, Windows]) -> Reviews:
    """The reviews with their `side`, of the items that have some on each."""
    sided = with_sides(reviews, periods)
    items = sided.rows("SELECT domain, item_id FROM own GROUP BY ALL HAVING min(side) < max(side)")
    return sided.changed("FROM own SEMI JOIN {} USING (domain, item_id)", items)
