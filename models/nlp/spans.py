"""Tables whose rows are spans of a review's title or text."""

import pandas as pd
import pyarrow as pa

SPAN_FIELDS = [
    ("domain", pa.string()),
    ("item_id", pa.string()),
    ("review_id", pa.string()),
    ("field", pa.string()),
    ("start", pa.int32()),
    ("end", pa.int32()),
]


def lie_inside(spans: pd.DataFrame, reviews: pd.DataFrame) -> bool:
    lengths = _fields_of(spans, reviews).str.len().fillna(0).to_numpy()
    start, end = spans["start"].to_numpy(), spans["end"].to_numpy()
    return bool(((start >= 0) & (start < end) & (end <= lengths)).all())


def with_texts(spans: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """With each span's words as `text`."""
    places = zip(_fields_of(spans, reviews), spans["start"], spans["end"], strict=True)
    return spans.assign(text=pd.array([text[start:end] for text, start, end in places], "str"))


def _fields_of(spans: pd.DataFrame, reviews: pd.DataFrame) -> "pd.Series[str]":
    rows = spans[["review_id", "field"]].merge(reviews[["review_id", "title", "text"]], how="left")
    return rows["text"].mask(rows["field"] == "title", rows["title"])
