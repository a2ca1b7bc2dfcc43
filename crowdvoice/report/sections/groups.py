"""Items, or a column's values, side by side: their ratings, and where each point is commonest."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import hypergeom, norm

from crowdvoice.report.analysed import REASONS
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import HANDFUL, Record, grouped
from crowdvoice.report.wording import NOT_GIVEN
from crowdvoice.trends.counts import count_themes

# The chance that a table marks any rating, or any problem, when its groups do not differ.
FALSE_ALARMS = 0.05
PROBLEMS_A_GROUP, GROUPS_A_POINT = 3, 30
# A page lists so many of a column's values. Reviews and Compare offer all.
MOST_VALUES = {"domain": 1000, "item": 30}


def summarise(reviews: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Of all its reviews, with how many were `analysed`, and how many not for each reason.

    Where a scale changed, each rating counts as its share of the group's largest scale.
    """
    reasons = {name: reviews["why_not_analysed"] == name for name in REASONS}
    figures = (
        reviews.assign(**reasons)
        .groupby(by, as_index=False)
        .agg(
            reviews=("row", "size"),
            analysed=("is_analysed", "sum"),
            **{name: (name, "sum") for name in REASONS},
            share=("share", "mean"),
            rated=("share", "count"),
            rating_max=("rating_max", "max"),
            first=("day", "min"),
            last=("day", "max"),
        )
    )
    return figures.assign(rating=figures["share"] * figures["rating_max"])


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
    def _reviews(self) -> pd.DataFrame:
        reviews, splits = self.insights.reviews, self.insights.splits
        rows = reviews.assign(value=splits.get(self.column, reviews["item"]))
        own: pd.DataFrame = rows[rows[self.scope].isin(self.shown)]
        return own

    @cached_property
    def _values(self) -> pd.DataFrame:
        values = summarise(self._reviews, self._key).astype(dict.fromkeys(self._key, str))
        wholes = self._reviews.groupby(self.scope).agg(
            size=("share", "count"),
            mean=("share", "mean"),
            spread=("share", "std"),
            scale=("rating_max", "max"),
        )
        whole = wholes.reindex(values[self.scope]).set_axis(values.index)
        is_tested = (values["rated"] >= HANDFUL) & (values["value"] != NOT_GIVEN)
        # The spread of the mean of so many ratings, drawn at random from those of the whole.
        error = whole["spread"] * np.sqrt(1 / values["rated"] - 1 / whole["size"])
        gap = (values["share"] - whole["mean"]) / error.where(error > 0)
        tests = is_tested.groupby(values[self.scope]).transform("sum")
        is_clear = is_tested & (2 * norm.sf(gap.abs()) * tests <= FALSE_ALARMS)
        values = values.assign(
            verdict=np.where(is_clear, np.sign(gap), 0),
            rating=values["share"] * whole["scale"],
            rating_max=whole["scale"],
            is_given=values["value"] != NOT_GIVEN,
        )
        return values.sort_values(["is_given", "reviews"], ascending=False, kind="stable")

    @cached_property
    def _cells(self) -> pd.DataFrame:
        """Each group against the rest: Fisher's one-sided test, with Bonferroni's correction."""
        analysed = self._reviews[self._reviews["is_analysed"]]
        cells = count_themes(self.insights.subjects, analysed, self._key, ["subject", "name"])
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
        chances = hypergeom.sf(cells["reviews"][at] - 1, size[at], total[at], cells["out_of"][at])
        return cells.assign(
            share=share,
            groups=groups,
            is_tested=is_tested,
            stands_out=(chances * tests[at] <= FALSE_ALARMS).reindex(cells.index, fill_value=False),
        )
