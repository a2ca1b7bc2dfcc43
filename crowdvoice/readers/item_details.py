"""The items table: what is known of an item apart from its reviews."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import orjson
import pyarrow as pa

from crowdvoice.core.schema import ITEM_SCHEMA
from crowdvoice.readers.columns.headers import WORK_NAMES, key


def merged_items(rows: Iterable[Mapping[str, Any]]) -> pa.Table:
    """Each item once, as last described. A row that leaves out a detail does not erase it."""
    items: dict[tuple[str, str], dict[str, Any]] = {}
    for row in rows:
        stated = {name: value for name, value in row.items() if value is not None}
        items.setdefault((row["domain"], row["item_id"]), {}).update(stated)
    return pa.Table.from_pylist(list(items.values()), ITEM_SCHEMA)


def details_in(extra: str | None) -> dict[str, str]:
    """The singer and the song, where a file of comments has columns for them."""
    cells = orjson.loads(extra or "{}").items()
    return {name: str(value) for column, value in cells if (name := _detail_named(column))}


@lru_cache(maxsize=10_000)
def _detail_named(column: str) -> str | None:
    return next((name for name, known in WORK_NAMES.items() if key(column) in known), None)
