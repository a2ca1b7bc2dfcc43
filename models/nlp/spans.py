"""Tables whose rows are spans of a review's title or text."""

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdvoice.core.ids import places_of
from crowdvoice.models.state import Array

SPAN_FIELDS = [
    ("domain", pa.string()),
    ("item_id", pa.string()),
    ("review_id", pa.string()),
    ("field", pa.string()),
    ("start", pa.int32()),
    ("end", pa.int32()),
]


def lie_inside(spans: pd.DataFrame, reviews: pd.DataFrame) -> bool:
    lengths = np.array(list(map(len, _fields_of(spans, reviews))), int)
    start, end = spans["start"].to_numpy(), spans["end"].to_numpy()
    return bool(((start >= 0) & (start < end) & (end <= lengths)).all())


def with_texts(spans: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """With each span's words as `text`."""
    starts, ends = spans["start"].tolist(), spans["end"].tolist()
    places = zip(_fields_of(spans, reviews), starts, ends, strict=True)
    return spans.assign(text=pd.array([text[start:end] for text, start, end in places], "str"))


def _fields_of(spans: pd.DataFrame, reviews: pd.DataFrame) -> Array:
    """Empty for a span whose review is not there."""
    fields = np.full((2, len(reviews) + 1), "", object)
    fields[:, :-1] = [reviews[name].to_numpy(object, na_value="") for name in ("text", "title")]
    is_title = (spans["field"] == "title").to_numpy(int)
    found: Array = fields[is_title, places_of(spans["review_id"], reviews["review_id"])]
    return found
