"""Writes the index of data/prepared: which rows stand, and which of those repeat another."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.database import Database, open_database
from crowdvoice.core.parquet import read_parquet, to_frame, write_parquet_batches
from crowdvoice.core.preparation import ANALYSED_SCHEMA, find_duplicates
from crowdvoice.core.schema import ITEM_KEY, fields_of
from crowdvoice.core.streams import rebatched
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.storage.prepared import INDEX_SCHEMA, REJECTED_SCHEMA, ROWS_A_PASS, Prepared

COMPARED_SCHEMA = fields_of(
    ANALYSED_SCHEMA, ["review_id", *ITEM_KEY, "writer", "posted_at", "text_hash", "rejected_for"]
)
STORED_COLUMNS = [x for x in INDEX_SCHEMA.names if x not in ("duplicate_of", "part", "row")]
# Parts are in order of arrival, so a review's last row is its newest text.
SUPERSEDED = """
    SELECT rows.rowid AS number FROM rows JOIN (
        SELECT review_id, max(rowid) AS last FROM rows GROUP BY review_id HAVING count(*) > 1
    ) USING (review_id) WHERE rows.rowid < last
"""
# Those that may be duplicates. `find_duplicates` has the last word.
ALIKE = """
    SELECT rowid AS number, * FROM rows
    WHERE hash(item_id, writer, text_hash) IN (
        SELECT hash(item_id, writer, text_hash) FROM rows WHERE writer IS NOT NULL
        GROUP BY ALL HAVING count(*) > 1
    ) AND rejected_for IS NULL
"""


def write_index(workspace: Workspace, files: Sequence[Path]) -> None:
    """With a row group for each part."""
    with open_database(workspace.scratch) as database:
        compared = (read_parquet(path, COMPARED_SCHEMA.names) for path in files)
        database.load("rows", COMPARED_SCHEMA, compared)
        superseded, originals = _exceptions(database)
    prepared, rejected = Prepared(workspace), []

    def standing() -> Iterator[pa.Table]:
        for rows in _marked(files, superseded, originals):
            is_kept = rows["rejected_for"].is_null()
            rejected.append(rows.filter(pc.invert(is_kept)).select(REJECTED_SCHEMA.names))
            if len(kept := rows.filter(is_kept)):
                yield kept.select(INDEX_SCHEMA.names)

    write_parquet_batches(prepared.index_path, standing(), INDEX_SCHEMA)
    write_parquet_batches(prepared.rejected_path, rebatched(rejected, ROWS_A_PASS), REJECTED_SCHEMA)


def _exceptions(database: Database) -> tuple[pd.Index, "pd.Series[str]"]:
    """The numbers of the superseded rows, and by its number each duplicate's original."""
    superseded = pd.Index(database.table(SUPERSEDED)["number"].to_numpy())
    alike = to_frame(database.table(ALIKE)).set_index("number").drop(superseded, errors="ignore")
    # DuckDB gives times in the machine's own zone, whose days are not those of UTC.
    originals = find_duplicates(alike.assign(posted_at=alike["posted_at"].dt.tz_convert("UTC")))
    return superseded, originals.dropna()


def _marked(
    files: Sequence[Path], superseded: pd.Index, originals: "pd.Series[str]"
) -> Iterator[pa.Table]:
    first = 0
    for path in files:
        rows = read_parquet(path, [*STORED_COLUMNS, "rejected_for"])
        numbers, first = pd.RangeIndex(first, first + len(rows)), first + len(rows)
        is_old = superseded.get_indexer(numbers) >= 0
        added = {
            "rejected_for": pc.if_else(is_old, "superseded", rows["rejected_for"]),
            "duplicate_of": pa.array(originals.reindex(numbers), pa.string()),
            "part": pa.repeat(path.stem, len(rows)),
            "row": np.arange(len(rows)),
        }
        yield pa.table({name: rows[name] for name in STORED_COLUMNS} | added)
