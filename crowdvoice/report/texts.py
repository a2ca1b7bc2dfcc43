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
from crowdvoice.report.joining import distinct_reviews
from crowdvoice.trends.batches import Batch

MIN_TIMES_LONGER = 2
# Plain words with no markup are no placeholder, unless they speak of stars or of a review.
PLAIN_TITLE = r"^[ -%'-9;=-~]*[A-Za-z][ -%'-9;=-~]*$"
STOCK_WORD = "(?i)star|review"


def stream_texts(insights: Insights, *others: str) -> Iterator[tuple[Batch, pa.Table]]:
    """Each batch with its reviews' `title`, `text` and any other columns named, by `place`."""
    tables = ahead(distinct_reviews(insights.folder, ["title", "text", *others]))
    return zip(insights.batches, tables, strict=True)


def fetch_texts(insights: Insights, *shown: pd.DataFrame) -> pd.DataFrame:
    """The `title`, `headline` and `text` of every `row` that these name, in one reading."""
    rows, pieces = np.unique(np.concatenate([each["row"].to_numpy(int) for each in shown])), []
    for batch, texts in stream_texts(insights):
        places = batch["reviews"]["place"]
        places = places[places.index.isin(rows)]
        found = take_few(texts, places.to_numpy())
        headlines = shown_headlines(found, headlines_of(batch).take(places.to_numpy()))
        pieces.append(to_frame(found.append_column("headline", headlines)).assign(row=places.index))
    return pd.concat(pieces, ignore_index=True)


def take_few(column: Any, places: NDArray[np.integer]) -> Any:
    """Of a table or a column. Arrow's own `take` would first copy all its chunks into one."""
    distinct, order = np.unique(places, return_inverse=True)
    return at_places(column, distinct).take(order)


def at_places(column: Any, places: NDArray[np.integer]) -> Any:
    """Each once, in the column's own order."""
    return where(column, np.bincount(places, minlength=len(column)) > 0)


def headlines_of(batch: Batch) -> pa.Array:
    return as_strings(batch["headlines"]["headline"])


def shown_headlines(reviews: pa.Table, headlines: pa.Array) -> pa.ChunkedArray:
    """For reviews with no title of their own that are long enough to need one."""
    least = pc.multiply(pc.utf8_length(headlines), MIN_TIMES_LONGER)
    is_longer = pc.greater(pc.utf8_length(reviews["text"]), least)
    return pc.if_else(pc.and_(is_longer, are_placeholders(reviews["title"])), headlines, None)


def are_placeholders(titles: pa.ChunkedArray) -> pa.ChunkedArray:
    """`is_placeholder` of each, which is asked only about the titles that are in doubt."""
    titles = titles.fill_null("")
    distinct = titles.unique()
    is_plain, is_stock = (pc.match_substring_regex(distinct, p) for p in (PLAIN_TITLE, STOCK_WORD))
    doubtful = distinct.filter(pc.or_(pc.invert(is_plain), is_stock)).to_pylist()
    return pc.is_in(titles, pa.array(filter(is_placeholder, doubtful), pa.string()))
