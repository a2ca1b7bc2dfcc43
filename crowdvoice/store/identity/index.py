"""What tells one stored review from another, and the indexes that find them."""

import mmap
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.hashing import HASH_BYTES
from crowdvoice.core.row_hashes import words_hashes
from crowdvoice.core.schema import PART_SCHEMA, conform

Numbers = npt.NDArray[np.int64]
# A run of this many rows keeps them on disk, and grows no further.
FULL_RUN = 500_000


class Identity(NamedTuple):
    """`part` numbers the store's parts in order of arrival, and `row` a part's rows."""

    review_id: str
    source: str
    domain: str
    item_id: str
    author_id: str | None
    posted_at: int | None
    content_hash: str
    part: int
    row: int

    @property
    def words_hash(self) -> str:
        return self.content_hash[: 2 * HASH_BYTES]

    @property
    def rating(self) -> str:
        return self.content_hash.split("\x1f")[1]

    @property
    def place(self) -> tuple[int, int]:
        return self.part, self.row


STORED_COLUMNS = Identity._fields[:-2]
# Times as numbers, which reach Python far sooner than datetimes do.
IDENTITY_SCHEMA = pa.schema(
    (name, pa.int64()) if name in ("posted_at", "part", "row") else PART_SCHEMA.field(name)
    for name in Identity._fields
)


def identities(table: pa.Table) -> list[Identity]:
    columns = (column.to_pylist() for column in conform(table, IDENTITY_SCHEMA).columns)
    return list(map(Identity._make, zip(*columns, strict=True)))


def possible_ids(row: Identity) -> Iterator[str]:
    """The given id, then ever more particular ones for when other reviews hold it."""
    in_item = f"{row.source}:{row.domain}:{row.item_id}:{row.review_id}"
    yield from (row.review_id, f"{row.source}:{row.review_id}", in_item)
    number = 1
    while number := number + 1:
        yield f"{in_item}@{number}"


def given_ids(rows: pa.Table) -> pa.ChunkedArray:
    """Without what `possible_ids` adds."""
    ids = rows["review_id"]
    if not pc.any(pc.match_substring(ids, ":")).as_py():
        return ids
    columns = ["review_id", "source", "domain", "item_id"]
    rows_ids = zip(*(rows[name].to_pylist() for name in columns), strict=True)
    return pa.chunked_array([[_given_id(*each) for each in rows_ids]], pa.string())


def _given_id(stored: str, source: str, domain: str, item: str) -> str:
    particular = stored.removeprefix(f"{source}:{domain}:{item}:")
    if particular == stored:
        return stored.removeprefix(f"{source}:")
    return re.sub(r"@\d+$", "", particular)


@dataclass(frozen=True)
class _Run:
    """Rows in order of arrival, their keys' hashes sorted, and the row that each hash is of."""

    rows: pa.Table
    hashes: Numbers
    positions: Numbers

    @classmethod
    def of(cls, rows: pa.Table, hashes: Numbers, positions: Numbers) -> "_Run":
        order, kept = np.argsort(hashes), rows if len(rows) < FULL_RUN else _on_disk(rows)
        return cls(kept, hashes[order], positions[order].astype(np.int32))

    def merged(self, later: "_Run") -> "_Run":
        hashes = np.concatenate([self.hashes, later.hashes])
        positions = np.concatenate([self.positions, later.positions + len(self.rows)])
        return _Run.of(
            pa.concat_tables([self.rows, later.rows]).combine_chunks(), hashes, positions
        )

    def find(self, hashes: Numbers) -> pa.Table:
        starts = np.searchsorted(self.hashes, hashes, "left")
        counts = np.searchsorted(self.hashes, hashes, "right") - starts
        found = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        return self.rows.take(np.unique(self.positions[found]))


class IdentityIndex:
    """Finds rows without a pass over them all, in a fraction of the memory of a dict.

    A row is found by its id, by the id that it was given, and by the hash of its words.
    """

    def __init__(self, runs: Iterable[_Run] = (), waiting: Iterable[pa.Table] = ()) -> None:
        # Past the full ones, each run is under half the size of the one before, so there are few.
        self._runs = list(runs)
        self._waiting = list(waiting)

    def including(self, table: pa.Table) -> "IdentityIndex":
        """A new index with these rows too. A few cost no work until something is looked up."""
        index = IdentityIndex(self._runs, [*self._waiting, conform(table, IDENTITY_SCHEMA)])
        if sum(map(len, index._waiting)) >= FULL_RUN:
            index._sort_waiting()
        return index

    def find(self, keys: pa.ChunkedArray) -> pa.Table:
        """The rows with these keys, oldest first; rarely also one whose key only hashes alike."""
        self._sort_waiting()
        if not self._runs:
            return IDENTITY_SCHEMA.empty_table()
        hashes = np.unique(_hashes(keys))
        return pa.concat_tables(run.find(hashes) for run in self._runs)

    def _sort_waiting(self) -> None:
        if not self._waiting:
            return
        rows = pa.concat_tables(self._waiting).combine_chunks()
        given, every = given_ids(rows), np.arange(len(rows))
        is_prefixed = pc.not_equal(given, rows["review_id"])
        keys = rows["review_id"], words_hashes(rows), given.filter(is_prefixed)
        positions = np.concatenate([every, every, np.flatnonzero(is_prefixed)])
        run = _Run.of(rows, np.concatenate(list(map(_hashes, keys))), positions)
        while self._runs and len(self._runs[-1].rows) < min(FULL_RUN, 2 * len(run.rows) + 1):
            run = self._runs.pop().merged(run)
        self._runs.append(run)
        self._waiting = []


def _on_disk(rows: pa.Table) -> pa.Table:
    """Only the rows that are then read come into memory. The file has no name."""
    with TemporaryFile() as file:
        with pa.ipc.new_stream(file, rows.schema) as writer:
            writer.write_table(rows)
        file.flush()
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return pa.ipc.open_stream(pa.py_buffer(mapped)).read_all()


def _hashes(keys: pa.ChunkedArray) -> Numbers:
    return np.fromiter(map(hash, keys.to_numpy(zero_copy_only=False)), np.int64, len(keys))
