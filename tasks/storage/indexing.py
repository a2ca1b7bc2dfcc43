"""Writes the index of data/prepared: which rows stand, and which of those repeat another."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdvoice.core.database import open_database
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import (
    NUMBERED,
    as_dataset,
    read_parquet,
    take_numbered,
    to_frame,
    to_table,
    write_parquet,
)
from crowdvoice.core.preparation import ANALYSED_SCHEMA, find_duplicates
from crowdvoice.core.schema import ITEM_KEY, fields_of
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.storage.code_hashes import code_hash
from crowdvoice.tasks.storage.prepared import INDEX_SCHEMA, REJECTED_SCHEMA, Prepared

COMPARED_SCHEMA = fields_of(
    ANALYSED_SCHEMA, ["review_id", *ITEM_KEY, "writer", "posted_at", "text_hash", "rejected_for"]
)
STORED_COLUMNS = [x for x in INDEX_SCHEMA.names if x not in ("duplicate_of", "part", "row")]
# The table keeps the files' order, so a row's `rowid` is its number.
HASHES = """
    CREATE TABLE hashes AS SELECT hash(review_id) AS id, rejected_for IS NOT NULL AS is_rejected,
        if(writer IS NULL, NULL, hash(item_id, writer, text_hash)) AS words
    FROM parts
"""
# Only these rows can be rejected, superseded or duplicates, or make another so.
SUSPECTS = """
    SELECT rowid AS number FROM hashes WHERE is_rejected
    UNION SELECT rowid FROM hashes
    WHERE id IN (SELECT id FROM hashes GROUP BY id HAVING count(*) > 1)
    UNION SELECT rowid FROM hashes
    WHERE words IN (SELECT words FROM hashes GROUP BY words HAVING count(*) > 1)
    ORDER BY number
"""
# Parts are in order of arrival, so a review's last row is its newest text.
STANDING = """
    WITH standing AS (
        SELECT * REPLACE (if(number < last, 'superseded', rejected_for) AS rejected_for)
        FROM rows JOIN (SELECT review_id, max(number) AS last FROM rows GROUP BY review_id)
        USING (review_id)
    )
"""
REJECTED = f"""{STANDING}
    SELECT review_id, rejected_for, file, row FROM standing WHERE rejected_for IS NOT NULL
    ORDER BY number
"""
# Those that may be duplicates. `find_duplicates` has the last word.
ALIKE = f"""{STANDING}
    FROM standing WHERE rejected_for IS NULL AND writer IS NOT NULL
    QUALIFY count(*) OVER (PARTITION BY item_id, writer, text_hash) > 1 ORDER BY number
"""


def write_index(workspace: Workspace, files: Sequence[Path]) -> None:
    """All the ids are compared, but only the parts whose standing changed are indexed anew."""
    rejected, copies = _exceptions(workspace, files)
    prepared, code = Prepared(workspace), code_hash("tasks/storage/indexing.py")
    # Earlier releases kept the index in one file.
    if prepared.index_path.is_file():
        prepared.index_path.unlink()
    with replacing_folders(workspace.scratch, prepared.index_path) as [folder]:
        for at, path in enumerate(files):
            gone, own = _in_file(rejected, at)["row"].tolist(), _in_file(copies, at)
            originals = dict(zip(own["row"].tolist(), own["original"].tolist(), strict=True))
            name = f"{path.stem}-{hash_values(code, gone, originals)}.parquet"
            try:
                # DVC need not read a link again.
                (folder / name).hardlink_to(prepared.index_path / name)
            except OSError:
                write_parquet(folder / name, _standing(path, gone, originals))
    parts = np.array([path.stem for path in files])[rejected["file"].to_numpy(int)]
    write_parquet(prepared.rejected_path, to_table(rejected.assign(part=parts), REJECTED_SCHEMA))


def _exceptions(workspace: Workspace, files: Sequence[Path]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rejected rows, and the duplicates with their `original`. Both by `file` and `row`."""
    with open_database(workspace.scratch) as database:
        database.run(HASHES, parts=as_dataset(files, COMPARED_SCHEMA))
        suspects = database.table(SUSPECTS)["number"].to_numpy()
        rows = take_numbered(files, suspects, COMPARED_SCHEMA.names)
        database.load("rows", pa.schema([*COMPARED_SCHEMA, *NUMBERED]), rows)
        rejected, alike = (to_frame(database.table(query)) for query in (REJECTED, ALIKE))
    # DuckDB gives times in the machine's own zone, whose days are not those of UTC.
    originals = find_duplicates(alike.assign(posted_at=alike["posted_at"].dt.tz_convert("UTC")))
    return rejected, alike.assign(original=originals).dropna(subset="original")


def _in_file(rows: pd.DataFrame, file: int) -> pd.DataFrame:
    return rows[slice(*rows["file"].searchsorted([file, file + 1]))]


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
