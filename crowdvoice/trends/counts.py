"""Counts of distinct reviews by theme. A review may both praise a theme and complain of it."""

import pandas as pd
import pyarrow as pa

from crowdvoice.core.schema import ITEM_KEY

THEME_KEY = ["theme_id", "theme"]
COUNTS_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ITEM_KEY),
        ("month", pa.date32()),
        *((name, pa.string()) for name in THEME_KEY),
        *((name, pa.int64()) for name in ("reviews", "negative", "positive", "out_of")),
    ]
)


def stances(mentions: pd.DataFrame) -> pd.DataFrame:
    """A row for each review and theme, with whether it is `negative` and whether `positive`."""
    sides = {side: mentions["sentiment"] == side for side in ("negative", "positive")}
    marked = mentions.assign(**sides)
    return marked.groupby(["review_id", *THEME_KEY], as_index=False)[list(sides)].any()


def count_themes(taken: pd.DataFrame, reviews: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group of `reviews` and each theme that it raises. `taken` is from `stances`."""
    rows = reviews[["review_id", *by]].merge(taken)
    counts = rows.groupby([*by, *THEME_KEY], as_index=False, dropna=False).agg(
        reviews=("review_id", "size"), negative=("negative", "sum"), positive=("positive", "sum")
    )
    return counts.merge(reviews.groupby(by, dropna=False).size().reset_index(name="out_of"))


def monthly_counts(taken: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """Reviews with no date have a null month, so that the months add up to the whole."""
    months = reviews["posted_at"].dt.tz_localize(None).dt.to_period("M").dt.start_time
    return count_themes(taken, reviews.assign(month=months), [*ITEM_KEY, "month"])
