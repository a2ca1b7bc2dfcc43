"""What tells one stored review from another, and an index of it by id."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from crowdvoice.core.schema import conform
from crowdvoice.core.store import PART_SCHEMA


class Identity(NamedTuple):
    review_id: str
    source: str
    domain: str
    item_id: str
    author_id: str | None
    posted_at: int | None
    content_hash: str


# Times as numbers, which reach Python far sooner than datetimes do.
IDENTITY_SCHEMA = pa.schema(
    (name, pa.int64()) if name == "posted_at" else PART_SCHEMA.field(name)
    for name in Identity._fields
)


def identities(table: pa.Table) -> list[Identity]:
    columns = (column.to_pylist() for column in conform(table, IDENTITY_SCHEMA).columns)
    return [Identity(*values) for values in zip(*columns, strict=True)]


@dataclass(frozen=True)
class _Run:
    """Rows in order of arrival, their ids' hashes sorted, and the row that each hash is of."""

    rows: pa.Table
    hashes: npt.NDArray[np.int64]
    positions: npt.NDArray[np.int64]

    def merged(self, later: "_Run") -> "_Run":
        hashes = np.concatenate([self.hashes, later.hashes])
        positions = np.concatenate([self.positions, later.positions + len(self.rows)])
        order = np.argsort(hashes, kind="stable")
        rows = pa.concat_tables([self.rows, later.rows]).combine_chunks()
        return _Run(rows, hashes[order], positions[order])

    def find(self, hashes: npt.NDArray[np.int64]) -> pa.Table:
        starts = np.searchsorted(self.hashes, hashes, "left")
        counts = np.searchsorted(self.hashes, hashes, "right") - starts
        found = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        return self.rows.take(np.sort(self.positions[found]))


class IdentityIndex:
    """Finds rows by id without a pass over them all, in a fraction of the memory of a dict."""

    def __init__(self, runs: Iterable[_Run] = (), waiting: Iterable[pa.Table] = ()) -> None:
        # Each run is under half the size of the one before, so there are few.
        self._runs = list(runs)
        self._waiting = list(waiting)

    def including(self, table: pa.Table) -> "IdentityIndex":
        """A new index with these rows too. They cost no work until something is looked up."""
        return IdentityIndex(self._runs, [*self._waiting, conform(table, IDENTITY_SCHEMA)])

    def find(self, ids: pa.ChunkedArray) -> pa.Table:
        """The rows with these ids, oldest first; rarely also one whose id only hashes alike."""
        self._sort_waiting()
        if not self._runs:
            return IDENTITY_SCHEMA.empty_table()
        hashes = np.unique(_hashes(ids))
        return pa.concat_tables(run.find(hashes) for run in self._runs)

    def _sort_waiting(self) -> None:
        if not self._waiting:
            return
        rows = pa.concat_tables(self._waiting).combine_chunks()
        hashes = _hashes(rows["review_id"])
        order = np.argsort(hashes)
        run = _Run(rows, hashes[order], order)
        while self._runs and len(self._runs[-1].rows) <= 2 * len(run.rows):
            run = self._runs.pop().merged(run)
        self._runs.append(run)
        self._waiting = []


def _hashes(ids: pa.ChunkedArray) -> npt.NDArray[np.int64]:
    return np.fromiter(map(hash, ids.to_pylist()), np.int64, len(ids))
