"""The points table: how many reviews make each point, what it costs, and when it was first made."""

import pandas as pd
import pyarrow as pa

from crowdvoice.trends.costs import COST_COLUMNS
from crowdvoice.trends.counts import POINT_KEY
from crowdvoice.trends.reviews import MADE, Reviews

POINTS_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("domain", *POINT_KEY, "sentiment")),
        ("is_request", pa.bool_()),
        *((name, pa.int64()) for name in ("reviews", "out_of")),
        *((name, pa.float64()) for name in COST_COLUMNS),
        ("first_seen", pa.date32()),
    ]
)
FACTS = """
    SELECT point_id, min(day) AS first_seen, count(*) FILTER (is_request) AS asking
    FROM made JOIN own USING (place) GROUP BY point_id
"""


def tabulate_points(reviews: Reviews, costs: pd.DataFrame) -> pd.DataFrame:
    """In each domain the complaints and requests come first, and the commonest first of all."""
    counts = reviews.count(MADE, ["domain"], POINT_KEY)
    counts = counts.astype(dict.fromkeys(["domain", *POINT_KEY], str))
    facts = reviews.rows(FACTS).set_index("point_id")
    rows = counts.join(facts.set_axis(facts.index.astype(str)), on="point_id")
    is_praise = rows["positive"] > rows["negative"]
    return (
        rows.assign(
            sentiment=is_praise.map({True: "positive", False: "negative"}),
            is_request=rows["asking"] > rows["reviews"] / 2,
        )
        .join(costs, on="point_id")
        .sort_values(
            ["domain", "sentiment", "reviews", "point_id"], ascending=[True, True, False, True]
        )
        .reset_index(drop=True)
    )
