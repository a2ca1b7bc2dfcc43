"""Rewrites the parts that hold what the tombstones name.

A rewritten part keeps its stamp, and so its place, even with no rows left. Its new hash tells every
cache that it changed.
"""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.hashing import hash_files
from crowdvoice.core.parquet import count_rows, iter_parquet, write_parquet_batches
from crowdvoice.core.schema import PART_SCHEMA
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.journal import Store, part_stamp
from crowdvoice.store.migration import migrate
from crowdvoice.store.tombstones import MARKED_COLUMNS, Tombstones


def erase(workspace: Workspace, tombstones: Tombstones) -> int:
    """Count the rows removed. Hold the workspace lock. After a kill, calling it again finishes."""
    migrate(workspace)
    store, removed = Store(workspace), 0
    for part in store.parts().values():
        if count := _count_doomed(part, tombstones):
            _rewrite(part, workspace.journal_parts / "reviews", tombstones)
            removed += count
    store.drop_older_copies()
    return removed


def _count_doomed(part: Path, tombstones: Tombstones) -> int:
    if part_stamp(part.stem) in tombstones.batches:
        return count_rows(part)
    if not tombstones.forgettings:
        return 0
    batches = iter_parquet(part, MARKED_COLUMNS)
    return sum(pc.sum(tombstones.covers(batch), min_count=0).as_py() for batch in batches)


def _rewrite(part: Path, folder: Path, tombstones: Tombstones) -> None:
    aside = folder / f".{part.stem}.tmp"
    write_parquet_batches(aside, _survivors(part, tombstones), PART_SCHEMA)
    aside.replace(folder / f"{part_stamp(part.stem)}-{hash_files([aside])}.parquet")


def _survivors(part: Path, tombstones: Tombstones) -> Iterator[pa.Table]:
    if part_stamp(part.stem) not in tombstones.batches:
        for batch in iter_parquet(part):
            yield batch.filter(pc.invert(tombstones.covers(batch)))
