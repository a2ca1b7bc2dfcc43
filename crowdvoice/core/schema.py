"""The Arrow schemas of reviews and items."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

DEFAULT_DOMAIN = "default"
# One id in two domains is two items.
ITEM_KEY = ["domain", "item_id"]

TIMESTAMP = pa.timestamp("us", tz="UTC")

REVIEW_SCHEMA = pa.schema(
    [
        ("review_id", pa.string()),
        ("source", pa.string()),
        ("domain", pa.string()),
        ("item_id", pa.string()),
        ("item_name", pa.string()),
        ("author_id", pa.string()),
        ("title", pa.string()),
        ("text", pa.string()),
        ("language", pa.string()),
        ("rating", pa.float64()),
        ("rating_max", pa.float64()),
        ("label", pa.int8()),
        ("grade", pa.int8()),
        ("posted_at", TIMESTAMP),
        ("verified", pa.bool_()),
        ("helpful_votes", pa.int64()),
        ("url", pa.string()),
        ("collected_at", TIMESTAMP),
        ("extra", pa.string()),  # a JSON object of the source's other columns
    ]
)

# A review as a reader or spider found it. Any column may be null; readers.drafts completes it.
DRAFT_SCHEMA = pa.schema(
    [
        *(field for field in REVIEW_SCHEMA if field.name not in {"author_id", "collected_at"}),
        ("author", pa.string()),
        ("recommended", pa.bool_()),
        ("line", pa.int64()),  # of its file, or its row where the format has no lines
    ]
)

# As the store has a review. `content_hash` tells a revision without reading the text.
PART_SCHEMA = pa.schema([*REVIEW_SCHEMA, ("content_hash", pa.string()), ("line", pa.int64())])

ITEM_SCHEMA = pa.schema(
    [
        ("domain", pa.string()),
        ("item_id", pa.string()),
        ("name", pa.string()),
        ("singer", pa.string()),
        ("song", pa.string()),
        ("grade", pa.int8()),
    ]
)


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The schema's columns in its order and types; one that the table lacks is null."""
    columns = [
        table[field.name].cast(field.type)
        if field.name in table.column_names
        else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.table(columns, schema=schema)


def is_off_scale(reviews: pa.Table) -> pa.ChunkedArray:
    rating = reviews["rating"]
    return pc.or_(pc.less(rating, 0), pc.greater(rating, reviews["rating_max"])).fill_null(False)


def fields_of(schema: pa.Schema, names: Iterable[str]) -> pa.Schema:
    return pa.schema(map(schema.field, names))
