"""The themes of each domain or item, each with a complaint and a praise to quote."""

import pandas as pd

from crowdvoice.report.insights import Insights, Record, grouped, records
from crowdvoice.trends.counts import count_themes

# A quote of about this length says something, and fits in a table.
QUOTE_CHARACTERS = 70
CHINESE_CHARACTER = 3


def describe_themes(insights: Insights, scope: str) -> dict[str, list[Record]]:
    """By "domain" or by "item": its themes, those with the most complaints first."""
    counts = count_themes(insights.taken, insights.reviews, [scope])
    ordered = counts.sort_values(
        ["negative", "reviews", "theme_id"], ascending=[False, False, True]
    )
    themes, quotes = grouped(ordered, scope), _quotes(insights, scope)
    for key, own in themes.items():
        for theme in own:
            for side in ("negative", "positive"):
                theme[f"{side}_quote"] = quotes.get((key, theme["theme_id"], side))
    return themes


def _quotes(insights: Insights, scope: str) -> dict[tuple[str, str, str], Record]:
    """Clear, credible, of a readable length, and about the one theme."""
    mentions = insights.mentions
    if mentions.empty:
        return {}
    is_chinese = insights.reviews["language"].to_numpy()[mentions["row"]] == "zh"
    length = (mentions["end"] - mentions["start"]) * (1 + (CHINESE_CHARACTER - 1) * is_chinese)
    themes_in_span = mentions.groupby(["row", "field", "start"])["theme_id"].transform("size")
    merit = (
        8 * (mentions["p_positive"] - 0.5).abs()
        + 0.5 * mentions["credibility"].fillna(0)
        - (length / QUOTE_CHARACTERS - 1).abs()
        - (themes_in_span > 1)
    )
    key = [scope, "theme_id", "sentiment"]
    best = mentions.loc[
        pd.Series(merit).sort_values(ascending=False, kind="stable").index
    ].drop_duplicates(key)
    reviews = records(insights.reviews.loc[best["row"], ["title", "text", "language"]])
    return {
        (each[scope], each["theme_id"], each["sentiment"]): {
            **each,
            "language": review["language"],
            "text": (review[each["field"]] or "")[each["start"] : each["end"]],
        }
        for each, review in zip(records(best), reviews, strict=True)
    }
