"""Adds reviews to the store: what is new in each file or crawl becomes one part."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.files import move_durably
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import parquet_writer
from crowdvoice.core.row_hashes import hash_column, join_columns
from crowdvoice.core.schema import PART_SCHEMA, conform
from crowdvoice.store.identity.matching import Matcher, Receipt
from crowdvoice.store.identity.rereading import former_readings
from crowdvoice.store.identity.stored_rows import StoredRows
from crowdvoice.store.journal import Store, part_stamp
from crowdvoice.store.migration import migrate
from crowdvoice.store.salts import workspace_salt
from crowdvoice.store.tombstones import Tombstones


class Intake:
    """Stages parts and commits them together, so that a failed import changes nothing.

    Hold the workspace lock for as long as it is used.
    """

    def __init__(self, store: Store) -> None:
        self.salt = workspace_salt(store.workspace)
        migrate(store.workspace)
        self._store = store
        self._staging = store.workspace.local / "intake"
        parts, quarantined = store.parts(), store.quarantined()
        held = (n for n, name in enumerate(parts) if part_stamp(name) in quarantined)
        self._committed = self._rows = StoredRows.of(parts.values(), held)
        self._tombstones = Tombstones.load(store.workspace)
        self.discard()

    def stage(self, batches: Iterable[pa.Table]) -> Receipt:
        """Write what is new in one file's or crawl's completed batches as one staged part."""
        matcher = Matcher(self._rows, self.salt)
        self._staging.mkdir(parents=True, exist_ok=True)
        path = self._staging / "open.tmp"
        batch_hashes = []
        with parquet_writer(path, PART_SCHEMA) as write:
            for rows in matcher.new_rows(self._not_forgotten(batches, matcher.receipt)):
                if len(rows):
                    write(conform(rows, PART_SCHEMA))
                    batch_hashes.append(_hash_batch(rows))
        covered = (n for n in matcher.covered_parts if n < len(self._committed.paths))
        matcher.receipt.covers = [part_stamp(self._rows.paths[n].stem) for n in covered]
        if not batch_hashes or matcher.repeats_a_held_part:
            path.unlink()
            known = matcher.receipt.read - matcher.receipt.forgotten
            return replace(matcher.receipt, added=0, revised=0, known=known)
        name = f"{len(self._rows.paths)}-{hash_values(*batch_hashes)}"
        self._rows = self._rows.with_part(
            path.rename(self._staging / name), matcher.written, matcher.index
        )
        return matcher.receipt

    def commit(self) -> list[str]:
        """Move the staged parts into the journal, and give their stamps."""
        moved: list[Path] = []
        for path in self._rows.paths[len(self._committed.paths) :]:
            moved.append(self._store.new_part("reviews", path.name.partition("-")[2]))
            move_durably(path, moved[-1])
        self._committed = replace(self._rows, paths=(*self._committed.paths, *moved))
        self.discard()
        return [part_stamp(path.stem) for path in moved]

    def discard(self) -> None:
        """Remove what is staged, and whatever a killed command left there."""
        self._rows = replace(self._committed, _group={})
        shutil.rmtree(self._staging, ignore_errors=True)

    def _not_forgotten(self, batches: Iterable[pa.Table], receipt: Receipt) -> Iterator[pa.Table]:
        for batch in batches:
            receipt.read += len(batch)
            if self._tombstones.forgettings:
                readings = chain([batch], former_readings(batch))
                covered = (self._tombstones.covers_offered(each, self.salt) for each in readings)
                is_forgotten = reduce(pc.or_, covered)
                receipt.forgotten += pc.sum(is_forgotten, min_count=0).as_py()
                batch = batch.filter(pc.invert(is_forgotten))
            yield batch


def _hash_batch(rows: pa.Table) -> str:
    return hash_column(join_columns([rows["review_id"], rows["content_hash"]]))
