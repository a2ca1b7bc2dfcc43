"""What the distinct reviews say, streamed from their table in its own order."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdvoice.core.ids import as_strings
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.streams import ahead, where
from crowdvoice.core.titles import is_placeholder
from crowdvoice.report.insights import Insights
from crowdvoice.report.published import Published

MIN_TIMES_LONGER = 2
# Plain words with no markup are no placeholder, unless they speak of stars or of a review.
PLAIN_TITLE = r"^[ -%'-9;=-~]*[A-Za-z][ -%'-9;=-~]*$"
STOCK_WORD = "(?i)star|review"


def stream_texts(insights: Insights, *others: str) -> Iterator[tuple[range, pa.Table]]:
    """For each partition, its reviews' places, and their `title`, `text` and any other columns."""
    tables = ahead(insights.published.reviews(["title", "text", *others]))
    return zip(insights.published.places, tables, strict=True)


def fetch_texts(insights: Insights, *shown: pd.DataFrame) -> pd.DataFrame:
    """The `title`, `headline` and `text` of every `row` that these name, in one reading."""
    rows = pd.DataFrame({"row": np.concatenate([each["row"].to_numpy(int) for each in shown])})
    query = "SELECT place, row FROM own SEMI JOIN {} USING (row) ORDER BY place"
    wanted, pieces = insights.reviews.rows(query, rows), []
    for partition, (places, texts) in enumerate(stream_texts(insights, "review_id")):
        own = wanted[wanted["place"].between(places.start, places.stop - 1)]
        found = at_places(texts, own["place"].to_numpy() - places.start)
        found = with_headlines(found, insights.published, partition).drop_columns("review_id")
        pieces.append(to_frame(found).assign(row=own["row"].to_numpy()))
    return pd.concat(pieces, ignore_index=True)


def at_places(column: Any, places: NDArray[np.integer]) -> Any:
    """Each once, in the column's own order."""
    return where(column, np.bincount(places, minlength=len(column)) > 0)


def with_headlines(reviews: pa.Table, published: Published, partition: int) -> pa.Table:
    """For reviews with no title of their own that are long enough to need one."""
    found = published.scores("headline", partition, reviews["review_id"]).set_index("at")
    headlines = as_strings(found["headline"].reindex(range(len(reviews))))
    least = pc.multiply(pc.utf8_length(headlines), MIN_TIMES_LONGER)
    is_longer = pc.greater(pc.utf8_length(reviews["text"]), least)
    is_shown = pc.and_(is_longer, are_placeholders(reviews["title"]))
    return reviews.append_column("headline", pc.if_else(is_shown, headlines, None))


def are_placeholders(titles: pa.ChunkedArray) -> pa.ChunkedArray:
    """`is_placeholder` of each, which is asked only about the titles that are in doubt."""
    titles = titles.fill_null("")
    distinct = titles.unique()
    is_plain, is_stock = (pc.match_substring_regex(distinct, p) for p in (PLAIN_TITLE, STOCK_WORD))
    doubtful = distinct.filter(pc.or_(pc.invert(is_plain), is_stock)).to_pylist()
    return pc.is_in(titles, pa.array(filter(is_placeholder, doubtful), pa.string()))
