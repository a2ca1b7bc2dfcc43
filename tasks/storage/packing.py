"""How a prepared file stores `sentences`: each one's tokens as one string, and its tags as bytes.

A list of strings for each would take several times as long to write, to read in part and to sort.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdvoice.core.text import SENTENCES_TYPE, TAGS

# No token holds one.
SEPARATOR = " "
COLUMN = "sentences"
START, END, *_ = SENTENCES_TYPE.value_type
PACKED_TYPE = pa.list_(pa.struct([START, END, ("tokens", pa.string()), ("tags", pa.binary())]))


def packed_schema(schema: pa.Schema) -> pa.Schema:
    return pa.schema(x.with_type(PACKED_TYPE) if x.name == COLUMN else x for x in schema)


def pack(reviews: pa.Table) -> pa.Table:
    chunks = pa.chunked_array(map(_packed, reviews[COLUMN].chunks), PACKED_TYPE)
    return reviews.set_column(reviews.column_names.index(COLUMN), COLUMN, chunks)


def unpack(reviews: pa.Table) -> pa.Table:
    """They need not have the column."""
    if COLUMN not in reviews.column_names:
        return reviews
    chunks = pa.chunked_array(map(_unpacked, reviews[COLUMN].chunks), SENTENCES_TYPE)
    return reviews.set_column(reviews.column_names.index(COLUMN), COLUMN, chunks)


def _packed(column: pa.ListArray) -> pa.ListArray:
    starts, ends, tokens, tags = column.flatten().flatten()
    numbers = pc.index_in(tags.flatten(), pa.array(TAGS)).to_numpy().astype(np.uint8)
    buffers = (pa.py_buffer(each) for each in (_edges(tags), numbers))
    as_bytes = pa.Array.from_buffers(pa.binary(), len(tags), [None, *buffers])
    return _like(column, PACKED_TYPE, starts, ends, pc.binary_join(tokens, SEPARATOR), as_bytes)


def _unpacked(column: pa.ListArray) -> pa.ListArray:
    starts, ends, joined, as_bytes = column.flatten().flatten()
    tokens = pc.split_pattern(joined, SEPARATOR)
    [numbers] = pc.binary_join(pa.ListArray.from_arrays([0, len(as_bytes)], as_bytes), b"")
    names = pa.array(TAGS).take(np.frombuffer(numbers.as_py(), np.uint8))
    tags = pa.ListArray.from_arrays(_edges(tokens), names)
    return _like(column, SENTENCES_TYPE, starts, ends, tokens, tags)


def _like(column: pa.ListArray, kind: pa.ListType, *fields: pa.Array) -> pa.ListArray:
    sentences = pa.StructArray.from_arrays(fields, fields=list(kind.value_type))
    return pa.ListArray.from_arrays(_edges(column), sentences)


def _edges(lists: pa.ListArray) -> NDArray[np.int32]:
    """A slice's own offsets do not start at 0."""
    offsets = lists.offsets.to_numpy()
    return np.asarray(offsets - offsets[0], np.int32)
