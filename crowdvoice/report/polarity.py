"""For each domain: what its sentiment was learned from, and reviews at odds with their stars."""

import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.report.insights import Insights, Record, records
from crowdvoice.report.quotations import REVIEW_COLUMNS

# The text disagrees with its stars if it gives their side less than this probability.
DISAGREEMENT = 0.1
SHOWN_A_DOMAIN = 6


def is_at_odds(insights: Insights) -> "pd.Series[bool]":
    reviews = insights.reviews
    gap = (reviews["p_positive"] - reviews["label"].astype(float)).abs()
    return (gap > 1 - DISAGREEMENT) & reviews["language"].isin(SUPPORTED_LANGUAGES)


def describe_polarity(insights: Insights) -> dict[str, Record]:
    """Empty if no sentiment is published."""
    facts = insights.manifest["capabilities"].get("sentiment", {}).get("facts")
    if facts is None:
        return {}
    described = {}
    for domain, rows in insights.reviews.assign(is_odd=is_at_odds(insights)).groupby("domain"):
        odd = rows[rows["is_odd"]].sort_values(
            "p_positive", key=lambda p: -(p - 0.5).abs(), kind="stable"
        )
        weights = facts["source_weights"].get(domain, {})
        described[str(domain)] = {
            "positive": int((rows["p_positive"] >= 0.5).sum()),
            "negative": int((rows["p_positive"] < 0.5).sum()),
            "labelled": int(rows["label"].count()),
            "disagreeing": len(odd),
            "sources": sorted(weights.items(), key=lambda pair: -pair[1]),
            "shown": records(odd[:SHOWN_A_DOMAIN][REVIEW_COLUMNS]),
        }
    return described
