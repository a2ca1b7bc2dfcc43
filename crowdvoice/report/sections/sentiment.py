"""For each domain: its reviews by sentiment, and those at odds with their ratings."""

import pandas as pd

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped
from crowdvoice.report.sections.digests import REVIEW_COLUMNS

# The text disagrees with its stars if it gives their side less than this probability.
DISAGREEMENT = 0.1
SHOWN_A_DOMAIN = 6


def disagrees_with_stars(insights: Insights) -> "pd.Series[bool]":
    reviews = insights.reviews
    gap = (reviews["p_positive"] - reviews["label"].astype(float)).abs()
    return (gap > 1 - DISAGREEMENT) & (reviews["is_positive"] != reviews["label"].astype(float))


def sharpest_disagreements(insights: Insights) -> pd.DataFrame:
    odd = insights.reviews.loc[disagrees_with_stars(insights), [*REVIEW_COLUMNS, "p_positive"]]
    ordered = odd.sort_values("p_positive", key=lambda p: -(p - 0.5).abs(), kind="stable")
    return ordered.groupby("domain").head(SHOWN_A_DOMAIN)


def describe_sentiment(insights: Insights, sharpest: pd.DataFrame) -> dict[str, Record]:
    reviews, shown = insights.reviews, grouped(sharpest, "domain")
    marks = {
        "positive": reviews["is_positive"] == 1,
        "negative": reviews["is_positive"] == 0,
        "labelled": reviews["label"].notna() & reviews["p_positive"].notna(),
        "disagreeing": disagrees_with_stars(insights),
    }
    counts = pd.DataFrame(marks).groupby(reviews["domain"]).sum().to_dict("index")
    return {str(name): own | {"shown": shown.get(name, [])} for name, own in counts.items()}
