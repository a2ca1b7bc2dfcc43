"""Counts, ratings and dates of a group of reviews: a domain, an item, or a value of the split."""

from collections.abc import Collection

import pandas as pd

from crowdvoice.report.analysed import REASONS
from crowdvoice.report.insights import Insights
from crowdvoice.report.records import Record, grouped, records
from crowdvoice.trends.counts import count_themes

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
    complaints: dict[tuple[str, str], list[Record]] = {}
    for each in records(worst.groupby(by).head(COMPLAINTS_A_VALUE)):
        complaints.setdefault((each[scope], each["split"]), []).append(each)
    splits = grouped(values.groupby(scope).head(MAX_SPLIT_VALUES), scope)
    for key, own in splits.items():
        for value in own:
            value["complaints"] = complaints.get((key, value["split"]), [])
    return splits
