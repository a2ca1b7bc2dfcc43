"""For each domain: its reviews by sentiment, and those at odds with their ratings."""

import pandas as pd

from crowdvoice.core.tallies import add_up
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped
from crowdvoice.report.sections.digests import REVIEW_COLUMNS

# The text disagrees with its stars if it gives their side less than this probability.
DISAGREEMENT = 0.1
SHOWN_A_DOMAIN = 6


def disagrees_with_stars(reviews: pd.DataFrame) -> "pd.Series[bool]":
    gap = (reviews["p_positive"] - reviews["label"].astype(float)).abs()
    return (gap > 1 - DISAGREEMENT) & (reviews["is_positive"] != reviews["label"].astype(float))


def sharpest_disagreements(insights: Insights) -> pd.DataFrame:
    def choose(reviews: pd.DataFrame) -> pd.DataFrame:
        odd = reviews[disagrees_with_stars(reviews)]
        ordered = odd.sort_values("p_positive", key=lambda p: -(p - 0.5).abs(), kind="stable")
        return ordered.groupby("domain").head(SHOWN_A_DOMAIN)

    return insights.reviews.chosen(choose)[[*REVIEW_COLUMNS, "p_positive"]]


def describe_sentiment(insights: Insights, sharpest: pd.DataFrame) -> dict[str, Record]:
    tallies = (_marks(x).groupby(x["domain"]).sum().reset_index() for x in insights.reviews)
    counts, shown = add_up(tallies, ["domain"]).set_index("domain"), grouped(sharpest, "domain")
    return {
        str(name): own | {"shown": shown.get(name, [])}
        for name, own in counts.to_dict("index").items()
    }


def _marks(reviews: pd.DataFrame) -> pd.DataFrame:
    marks = {
        "positive": reviews["is_positive"] == 1,
        "negative": reviews["is_positive"] == 0,
        "labelled": reviews["label"].notna() & reviews["p_positive"].notna(),
        "disagreeing": disagrees_with_stars(reviews),
    }
    return pd.DataFrame(marks)
