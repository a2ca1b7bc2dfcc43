"""Counts, ratings and themes of a group of reviews: a domain, an item, or a value of the split."""

from collections.abc import Collection

import pandas as pd

from crowdvoice.report.analysed import REASONS
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.trends.counts import count_themes

QUOTE_COLUMNS = ["item", "sentiment", "row", "field", "start", "end", "text", "language"]
MAX_SPLIT_VALUES = 12
COMPLAINTS_A_VALUE = 3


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
            rating_max=("rating_max", "max"),
            first=("day", "min"),
            last=("day", "max"),
        )
    )
    return figures.assign(rating=figures["share"] * figures["rating_max"])


def describe_splits(
    insights: Insights, scope: str, shown: Collection[str]
) -> dict[str, list[Record]]:
    """By "domain" or by "item": the split column's largest values, each with its top complaints."""
    if not insights.settings.by:
        return {}
    by = [scope, "split"]
    values = summarise(insights.reviews, by).sort_values("reviews", ascending=False, kind="stable")
    values = values[values[scope].isin(shown)]
    values["values"] = values.groupby(scope)["split"].transform("size")
    counts = count_themes(insights.taken, insights.analysed, by)
    counts = counts[counts[scope].isin(shown) & (counts["negative"] > 0)]
    worst = counts.sort_values("negative", ascending=False, kind="stable")
    complaints = grouped(worst.groupby(by).head(COMPLAINTS_A_VALUE), *by)
    splits = grouped(values.groupby(scope).head(MAX_SPLIT_VALUES), scope)
    for key, own in splits.items():
        for value in own:
            value["complaints"] = complaints.get((key, value["split"]), [])
    return splits


def describe_themes(
    insights: Insights, quotes: pd.DataFrame, scope: str, shown: Collection[str]
) -> dict[str, list[Record]]:
    """By "domain" or by "item", for those shown: its themes, the most complained of first."""
    key = [scope, "theme_id", "sentiment"]
    firsts = quotes[quotes[scope].isin(shown)].drop_duplicates(key)
    keys = firsts[key].itertuples(index=False, name=None)
    best = dict(zip(keys, records(firsts[QUOTE_COLUMNS]), strict=True))
    counts = count_themes(insights.taken, insights.analysed, [scope])
    counts = counts[counts[scope].isin(shown)]
    order = ["negative", "reviews", "theme_id"]
    themes = grouped(counts.sort_values(order, ascending=[False, False, True]), scope)
    for name, own in themes.items():
        for theme in own:
            for side in ("negative", "positive"):
                theme[f"{side}_quote"] = best.get((name, theme["theme_id"], side))
    return themes
