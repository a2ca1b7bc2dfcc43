"""Reads a list of items, such as works that have no comments yet."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.core.row_hashes import canonical
from crowdvoice.core.schema import DEFAULT_DOMAIN
from crowdvoice.readers.cells import trimmed
from crowdvoice.readers.columns.headers import FIELD_NAMES, WORK_NAMES, key
from crowdvoice.readers.columns.parsing import parse_column
from crowdvoice.readers.formats.dispatch import new_spool, spool_tables
from crowdvoice.readers.formats.parquet import read_frame
from crowdvoice.readers.item_details import merged_items
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.sources import find_sources
from crowdvoice.readers.spool import Spool

# In a list of items, a bare "id" or "name" is the item's.
_NAMES = {
    "item_id": [*FIELD_NAMES["item_id"], "id", "编号"],
    "name": [*FIELD_NAMES["item_name"], "work", "name", "title", "名称"],
    "domain": FIELD_NAMES["domain"],
    "grade": FIELD_NAMES["grade"],
    **WORK_NAMES,
}


def read_items(given: Iterable[Path] | pd.DataFrame, options: ReadOptions) -> pa.Table:
    """A table of ITEM_SCHEMA. Of the options, only the domain and the encoding apply."""
    spools = _spools(given, ReadOptions(encoding=options.encoding))
    return merged_items(row for spool in spools for row in _items(spool, options).to_pylist())


def _spools(given: Iterable[Path] | pd.DataFrame, options: ReadOptions) -> Iterator[Spool]:
    if isinstance(given, pd.DataFrame):
        with new_spool("The DataFrame of items") as spool:
            read_frame(given, spool)
            yield spool
        return
    for source in find_sources(given):
        yield from spool_tables(source, options)


def _items(spool: Spool, options: ReadOptions) -> pa.Table:
    if spool.rejected:
        raise spool.unreadable("rows")
    if not spool.rows or not spool.has_header:
        raise UserError(f"{spool.name} lists no items. Give it a header, and a row for each.")
    by_key = {key(column): column for column in reversed(spool.columns)}
    columns = {
        name: next((by_key[each] for each in known if each in by_key), None)
        for name, known in _NAMES.items()
    }
    nothing = pa.chunked_array([pa.nulls(spool.rows, pa.string())])
    cells = {name: trimmed(spool.column(x)) if x else nothing for name, x in columns.items()}
    # As for a review, so that the two meet.
    cells["item_id"] = pc.coalesce(cells["item_id"], canonical(cells["name"]))
    if cells["item_id"].null_count:
        row = pc.index(cells["item_id"].is_null(), True).as_py() + 1
        raise UserError(f"{spool.name}, row {row:,}: no item. Fill a column item_id, or name.")
    if columns["grade"]:
        cells["grade"] = _grades(spool, columns["grade"], options)
    domain = pc.fill_null(cells["domain"], DEFAULT_DOMAIN)
    cells["domain"] = pa.repeat(options.domain.strip(), spool.rows) if options.domain else domain
    return pa.table(cells)


def _grades(spool: Spool, column: str, options: ReadOptions) -> pa.ChunkedArray:
    parsed = parse_column("grade", column, spool, options)
    if parsed.first_failure:
        raise UserError(
            f"{spool.name}: {column!r} holds {parsed.first_failure!r}. A grade is 1, 2 or 3."
        )
    return parsed.fields["grade"]
