"""Items, or a column's values, side by side: their ratings, and where each point is commonest."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr

from crowdvoice.report.analysed import REASONS
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import HANDFUL, Record, grouped
from crowdvoice.report.splits import column_of
from crowdvoice.report.wording import NOT_GIVEN
from crowdvoice.trends.reviews import Reviews
from crowdvoice.trends.significance import chance_of_so_many

# The chance that a table marks any rating, or any problem, when its groups do not differ.
FALSE_ALARMS = 0.05
PROBLEMS_A_GROUP, GROUPS_A_POINT = 3, 30
# A page lists so many of a column's values. Reviews and Compare offer all.
MOST_VALUES = {"domain": 1000, "item": 30}
# Later digits depend on the order of a sum, and would give ratings that all agree a spread.
DECIMALS = 12


def summarise(reviews: Reviews, by: list[str]) -> pd.DataFrame:
    """Of all its reviews, with how many were `analysed`, and how many not for each reason.

    Where a scale changed, each rating counts as its share of the group's largest scale.
    """
    figures = reviews.totals(
        by,
        reviews="count(*)",
        analysed="count(*) FILTER (is_analysed)",
        **{name: f"count(*) FILTER (why_not_analysed = '{name}')" for name in REASONS},
        shares="coalesce(fsum(share), 0)",
        squares="coalesce(fsum(share * share), 0)",
        rated="count(share)",
        rating_max="max(rating_max)",
        first="min(day)",
        last="max(day)",
    )
    share = (figures["shares"] / figures["rated"]).round(DECIMALS)
    return figures.assign(share=share, rating=share * figures["rating_max"])


@dataclass(frozen=True)
class Groups:
    """Within each domain or item that is `shown`, as `scope` says, by "item" or by a split."""

    insights: Insights
    scope: str
    shown: Collection[str]
    column: str

    def tables(self) -> dict[str, list[Record]]:
        """By domain or item: its groups, largest first, each with its chief `problems`.

        A `verdict` is 1 for a rating that is higher than the rest's by more than chance, and -1
        for one that is lower. A problem that `stands_out` comes before the commonest.
        """
        cells = self._cells[self._cells["negative"] > 0]
        ranked = cells.sort_values(["stands_out", "reviews"], ascending=False, kind="stable")
        problems = grouped(ranked.groupby(self._key).head(PROBLEMS_A_GROUP), *self._key)
        values = self._values.assign(of=self._values.groupby(self.scope)["value"].transform("size"))
        tables = grouped(values.groupby(self.scope).head(MOST_VALUES[self.scope]), self.scope)
        for name, own in tables.items():
            for value in own:
                value["problems"] = problems.get((name, value["value"]), [])
        return tables

    def by_point(self) -> dict[str, list[Record]]:
        """The groups that make each point: those that stand out first, then by their shares."""
        cells = self._cells[self._cells["is_tested"] & (self._cells["groups"] > 1)]
        ranked = cells.sort_values(["stands_out", "share"], ascending=False, kind="stable")
        return grouped(ranked.groupby("subject").head(GROUPS_A_POINT), "subject")

    @property
    def _key(self) -> list[str]:
        return [self.scope, "value"]

    @cached_property
    def _reviews(self) -> Reviews:
        column = column_of(self.column) if self.column in self.insights.splits else "item"
        valued = self.insights.reviews.changed(f"SELECT *, {column} AS value FROM own")
        return valued.among(self.scope, self.shown)

    @cached_property
    def _values(self) -> pd.DataFrame:
        values = summarise(self._reviews, self._key).astype(dict.fromkeys(self._key, str))
        scopes = values.groupby(self.scope)
        size, shares, squares = (scopes[x].transform("sum") for x in ("rated", "shares", "squares"))
        variance = ((squares - shares**2 / size) / (size - 1)).round(DECIMALS).clip(lower=0)
        scale = scopes["rating_max"].transform("max")
        is_tested = (values["rated"] >= HANDFUL) & (values["value"] != NOT_GIVEN)
        # The spread of the mean of so many ratings, drawn at random from those of the whole.
        error = np.sqrt(variance * (1 / values["rated"] - 1 / size))
        gap = (values["share"] - shares / size) / error.where(error > 0)
        tests = is_tested.groupby(values[self.scope]).transform("sum")
        is_clear = is_tested & (2 * ndtr(-gap.abs()) * tests <= FALSE_ALARMS)
        values = values.assign(
            verdict=np.where(is_clear, np.sign(gap), 0),
            rating=values["share"] * scale,
            rating_max=scale,
            is_given=values["value"] != NOT_GIVEN,
        )
        return values.sort_values(["is_given", "reviews"], ascending=False, kind="stable")

    @cached_property
    def _cells(self) -> pd.DataFrame:
        """Each group against the rest: Fisher's one-sided test, with Bonferroni's correction."""
        analysed = self._reviews.where("is_analysed")
        cells = analysed.count(self.insights.subjects, self._key, ["subject", "name"])
        cells = cells.astype(dict.fromkeys([*self._key, "subject", "name"], str))
        given = self._values[self._values["is_given"]]
        wholes = given.groupby(self.scope)["analysed"]
        size, groups = (
            each.reindex(cells[self.scope], fill_value=0).set_axis(cells.index)
            for each in (wholes.sum(), wholes.agg(lambda own: (own >= HANDFUL).sum()))
        )
        is_given = cells["value"] != NOT_GIVEN
        made = cells["reviews"].where(is_given, 0).groupby([cells[self.scope], cells["subject"]])
        total, share = made.transform("sum"), cells["reviews"] / cells["out_of"]
        tests = groups * cells.groupby(self.scope)["subject"].transform("nunique")
        is_tested = is_given & (cells["out_of"] >= HANDFUL)
        at = is_tested & (cells["reviews"] > 1) & (share > total / size)
        chances = chance_of_so_many(cells["reviews"][at], size[at], total[at], cells["out_of"][at])
        return cells.assign(
            share=share,
            groups=groups,
            is_tested=is_tested,
            stands_out=(chances * tests[at] <= FALSE_ALARMS).reindex(cells.index, fill_value=False),
        )
