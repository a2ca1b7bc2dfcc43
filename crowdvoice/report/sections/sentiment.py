"""For each domain: its reviews by sentiment, and those at odds with their ratings."""

import pandas as pd

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.report.sections.digests import SHOWN

SHOWN_A_DOMAIN = 6
SHARPEST = f"""
    SELECT {SHOWN}, p_positive FROM own WHERE disagrees
    QUALIFY row_number() OVER (PARTITION BY domain ORDER BY abs(p_positive - 0.5) DESC, row)
        <= {SHOWN_A_DOMAIN}
    ORDER BY abs(p_positive - 0.5) DESC, row
"""


def sharpest_disagreements(insights: Insights) -> pd.DataFrame:
    return insights.reviews.rows(SHARPEST)


def describe_sentiment(insights: Insights, sharpest: pd.DataFrame) -> dict[str, Record]:
    counts = insights.reviews.totals(
        ["domain"],
        positive="count(*) FILTER (is_positive = 1)",
        negative="count(*) FILTER (is_positive = 0)",
        labelled="count(label) FILTER (p_positive IS NOT NULL)",
        disagreeing="count(*) FILTER (disagrees)",
    )
    shown = grouped(sharpest, "domain")
    return {x["domain"]: x | {"shown": shown.get(x["domain"], [])} for x in records(counts)}
