"""What the distinct reviews say, streamed from their table in its own order."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.parquet import iter_parquet, to_frame
from crowdvoice.core.streams import ahead, rebatched
from crowdvoice.core.titles import is_placeholder
from crowdvoice.report.insights import Insights

ROWS_A_BATCH = 20_000
MIN_TIMES_LONGER = 2
# Plain words with no markup are no placeholder, unless they speak of stars or of a review.
PLAIN_TITLE = r"^[ -%'-9;=-~]*[A-Za-z][ -%'-9;=-~]*$"
STOCK_WORD = "(?i)star|review"


@dataclass(frozen=True)
class Batch:
    """Reviews from the place `first` on, and where theirs are among the mentions."""

    first: int
    reviews: pa.Table
    mentions: slice


def stream_texts(insights: Insights, *others: str) -> Iterator[Batch]:
    """With `title`, `text` and any other columns named."""
    columns = ["title", "text", "duplicate_of", *others]
    stored = iter_parquet(insights.folder / "reviews.parquet", columns, ROWS_A_BATCH)
    distinct = (table.filter(table["duplicate_of"].is_null()) for table in stored)
    mentioned = insights.mentions["place"].to_numpy()
    for number, reviews in enumerate(ahead(rebatched(distinct, ROWS_A_BATCH))):
        first = number * ROWS_A_BATCH
        yield Batch(first, reviews, slice(*mentioned.searchsorted([first, first + len(reviews)])))


def fetch_texts(insights: Insights, *shown: pd.DataFrame) -> pd.DataFrame:
    """The `title`, `headline` and `text` of every `row` that these name, in one reading."""
    rows = np.concatenate([each["row"].to_numpy(int) for each in shown])
    places = np.unique(insights.reviews["place"].to_numpy()[rows])
    pieces = []
    for batch in stream_texts(insights):
        start, end = places.searchsorted([batch.first, batch.first + len(batch.reviews)])
        pieces.append(batch.reviews.take(places[start:end] - batch.first))
    found = pa.concat_tables(pieces).select(["title", "text"])
    headlines = shown_headlines(found, insights.headlines.take(places))
    texts = to_frame(found.append_column("headline", headlines))
    return texts.assign(row=insights.rows_at(places))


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


def strings(column: pa.ChunkedArray) -> list[str]:
    """A missing one is empty."""
    listed: list[str] = column.fill_null("").to_numpy().tolist()
    return listed
