"""Packs the columns that are no field into one JSON object for each row."""

import json
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.readers.cells import EMPTY, NO_TEXT, map_distinct


def pack_extra(columns: Mapping[str, pa.Array], rows: int) -> pa.Array:
    """Each row's cells that are not null, as JSON strings; null for a row with none."""
    members = [
        pc.binary_join_element_wise(f', "{_escape(name)}": "', _escaped(cells), '"', EMPTY)
        for name, cells in columns.items()
        if cells.null_count < rows
    ]
    if not members:
        return pa.nulls(rows, pa.string())
    joined = pc.binary_join_element_wise(*members, "}", EMPTY, null_handling="replace")
    objects = pc.binary_replace_slice(joined, 0, len(", "), "{")
    return pc.if_else(pc.equal(joined, "}"), NO_TEXT, objects)


def _escape(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _escaped(cells: pa.Array) -> pa.Array:
    special = pc.match_substring_regex(cells, r'["\\\x00-\x1f]')
    if not pc.any(special).as_py():
        return cells
    escaped = map_distinct(pc.if_else(special, cells, NO_TEXT), _escape, pa.string())
    return pc.coalesce(escaped, cells)
