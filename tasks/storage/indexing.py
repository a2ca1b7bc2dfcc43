"""Writes the index of data/prepared: which rows stand, and which of those repeat another."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdvoice.core.database import Database, open_database
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import count_rows, read_parquet, to_frame, to_table, write_parquet
from crowdvoice.core.preparation import ANALYSED_SCHEMA, find_duplicates
from crowdvoice.core.schema import ITEM_KEY, fields_of
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.storage.code_hashes import code_hash
from crowdvoice.tasks.storage.prepared import INDEX_SCHEMA, REJECTED_SCHEMA, Prepared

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
REJECTED = """
    SELECT rows.rowid AS number, review_id,
        if(superseded.number IS NULL, rejected_for, 'superseded') AS rejected_for
    FROM rows LEFT JOIN superseded ON superseded.number = rows.rowid
    WHERE rejected_for IS NOT NULL OR superseded.number IS NOT NULL ORDER BY rows.rowid
"""


def write_index(workspace: Workspace, files: Sequence[Path]) -> None:
    """All the ids are compared, but only the parts whose standing changed are indexed anew."""
    with open_database(workspace.scratch) as database:
        compared = (read_parquet(path, COMPARED_SCHEMA.names) for path in files)
        database.load("rows", COMPARED_SCHEMA, compared)
        superseded, originals = _exceptions(database)
        rejected = to_frame(database.table(REJECTED, superseded=superseded.to_frame(name="number")))
    prepared, code = Prepared(workspace), code_hash("tasks/storage/indexing.py")
    starts = np.cumsum([0, *map(count_rows, files)])
    parts = starts.searchsorted(rejected["number"].to_numpy(int), "right") - 1
    rejected = rejected.assign(
        part=np.array([path.stem for path in files])[parts], row=rejected["number"] - starts[parts]
    )
    # Earlier releases kept the index in one file.
    if prepared.index_path.is_file():
        prepared.index_path.unlink()
    with replacing_folders(workspace.scratch, prepared.index_path) as [folder]:
        for at, path in enumerate(files):
            gone = rejected["row"][slice(*parts.searchsorted([at, at + 1]))].tolist()
            own = originals.loc[starts[at] : starts[at + 1] - 1]
            copies = dict(zip((own.index - starts[at]).tolist(), own.tolist(), strict=True))
            name = f"{path.stem}-{hash_values(code, gone, copies)}.parquet"
            if (prepared.index_path / name).exists():
                shutil.copy(prepared.index_path / name, folder)
            else:
                write_parquet(folder / name, _standing(path, gone, copies))
    write_parquet(prepared.rejected_path, to_table(rejected, REJECTED_SCHEMA))


def _exceptions(database: Database) -> tuple[pd.Index, "pd.Series[str]"]:
    """The numbers of the superseded rows, and by its number each duplicate's original."""
    superseded = pd.Index(database.table(SUPERSEDED)["number"].to_numpy())
    alike = to_frame(database.table(ALIKE)).set_index("number").drop(superseded, errors="ignore")
    # DuckDB gives times in the machine's own zone, whose days are not those of UTC.
    originals = find_duplicates(alike.assign(posted_at=alike["posted_at"].dt.tz_convert("UTC")))
    return superseded, originals.dropna().sort_index()


def _standing(path: Path, gone: list[int], originals: dict[int, str]) -> pa.Table:
    """Both name rows of this part."""
    stored = read_parquet(path, STORED_COLUMNS)
    rows = np.delete(np.arange(len(stored)), gone)
    added = {
        "duplicate_of": pa.array(pd.Series(originals, dtype=str).reindex(rows), pa.string()),
        "part": pa.repeat(path.stem, len(rows)),
        "row": rows,
    }
    kept = stored.take(rows)
    return pa.table({name: kept[name] for name in STORED_COLUMNS} | added).select(
        INDEX_SCHEMA.names
    )
