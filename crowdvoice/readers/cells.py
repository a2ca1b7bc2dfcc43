"""Every format's values as text, so that one set of parsers serves them all."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.readers import limits
from crowdvoice.readers.spool import Lines, Spool

Row = TypeVar("Row")
EMPTY = pa.scalar("")
BOM = "\ufeff"
NO_TEXT = pa.scalar(None, pa.string())


def to_text(value: object) -> str | None:
    """A value as a CSV would hold it. A whole float loses its ".0": it may well be an id."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return None if math.isnan(value) else str(int(value) if value.is_integer() else value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str) if value else None
    return str(value)


def text_array(texts: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:
        # Sites cut reviews short in the middle of an emoji, and JSON can carry the half.
        mended = [
            text and text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            for text in texts
        ]
        return pa.array(mended, pa.string())


def trimmed(cells: pa.Array) -> pa.Array:
    """Without surrounding spaces, and null where nothing else is left."""
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, EMPTY), NO_TEXT, cells)


def is_blank(cells: pa.Array) -> pa.Array:
    return pc.fill_null(pc.or_(pc.equal(cells, EMPTY), pc.utf8_is_space(cells)), True)


def with_line_feeds(cells: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(cells, "\r")).as_py():
        return cells
    return pc.replace_substring_regex(cells, "\r\n?", "\n")


def map_distinct(cells: pa.Array, parse: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
    """Parse each distinct cell once."""
    distinct = pc.unique(cells).drop_null()
    parsed = pa.array([parse(cell) for cell in distinct.to_pylist()], kind)
    return parsed.take(pc.index_in(cells, distinct))


def in_batches(
    rows: Iterable[Row], cells_of: Callable[[Row], Iterable[str | None]]
) -> Iterator[list[Row]]:
    """Bounded in size too, since a wrapper's one long value may be repeated in each of its rows."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(map(len, filter(None, cells_of(row))))
        if len(batch) >= limits.BATCH_ROWS or size >= 4 * limits.BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def grid(rows: Sequence[Sequence[str]], names: Sequence[str]) -> pa.Table:
    """Rows of equal width as a table."""
    return pa.table({name: text_array([row[n] for row in rows]) for n, name in enumerate(names)})


def add_grid(spool: Spool, table: pa.Table, header: Sequence[str], lines: Lines) -> None:
    """Spool a sheet's rows, but not the empty ones nor the header again, as joined files have."""
    is_empty = _all(table, lambda _, cells: is_blank(cells))
    keep = pc.invert(is_empty)
    if len(header) > 1:
        # It may carry its file's byte-order mark.
        is_header = _all(table, lambda n, cells: pc.equal(pc.utf8_ltrim(cells, BOM), header[n]))
        keep = pc.and_not(keep, is_header)
    spool.add(table if pc.all(keep).as_py() else table.filter(keep), lines[np.asarray(keep)])


def add_records(spool: Spool, records: Iterable[tuple[int, Mapping[str, Any]]]) -> None:
    """Spool objects, each with its line. A nested object's keys become "outer.inner"."""
    flat = ((line, _flatten(record, spool.lists)) for line, record in records)
    for numbered in in_batches(flat, lambda each: each[1].values()):
        lines, batch = zip(*numbered, strict=True)
        names = dict.fromkeys(name for record in batch for name in record) or {"text": None}
        spool.check_width(len(names))
        columns = [text_array([record.get(name) for record in batch]) for name in names]
        safe_names = text_array(list(names)).to_pylist()
        table = pa.table([with_line_feeds(cells) for cells in columns], safe_names)
        spool.add(table, np.array(lines) if spool.unit == "line" else None)


def _flatten(record: Mapping[str, Any], lists: set[str], prefix: str = "") -> dict[str, str | None]:
    flat: dict[str, str | None] = {}
    for name, value in record.items():
        if isinstance(value, str):
            flat[prefix + name] = value
        elif isinstance(value, dict) and prefix.count(".") < limits.MAX_DEPTH:
            flat |= _flatten(value, lists, f"{prefix}{name}.")
        else:
            if value and isinstance(value, list):
                lists.add(prefix + name)
            flat[prefix + name] = to_text(value)
    return flat


def _all(table: pa.Table, test: Callable[[int, pa.Array], pa.Array]) -> pa.Array:
    """Whether every cell of each row passes. Mostly the first column settles it."""
    first = test(0, table[0])
    if not pc.any(first).as_py():
        return first
    return reduce(pc.and_, (test(n, table[n]) for n in range(1, table.num_columns)), first)
