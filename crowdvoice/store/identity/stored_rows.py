"""The store's rows, as an import looks them up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from crowdvoice.core.parquet import iter_parquet
from crowdvoice.store.identity.index import STORED_COLUMNS, Identity, IdentityIndex, identities
from crowdvoice.store.identity.similarity import Words

# For each id, the rows stored under it, oldest first.
Versions = dict[str, list[Identity]]
Place = tuple[int, int]
COLUMNS = [*STORED_COLUMNS, *Words._fields, "extra"]


@dataclass(frozen=True)
class StoredRows:
    """Parts are numbered by their place in `paths`. Those in quarantine are `held`."""

    paths: tuple[Path, ...] = ()
    sizes: tuple[int, ...] = ()
    held: frozenset[int] = frozenset()
    index: IdentityIndex = field(default_factory=IdentityIndex)
    # The row group that was read last, under its part and its first row.
    _group: dict[Place, pa.Table] = field(default_factory=dict)

    @classmethod
    def of(cls, paths: Iterable[Path], held: Iterable[int] = ()) -> "StoredRows":
        stored = cls(held=frozenset(held))
        for path in paths:
            index, size = stored.index, 0
            for rows in iter_parquet(path, STORED_COLUMNS):
                index = index.including(placed(rows, len(stored.paths), size))
                size += len(rows)
            stored = stored.with_part(path, size, index)
        return stored

    def with_part(self, path: Path, size: int, index: IdentityIndex) -> "StoredRows":
        return replace(self, paths=(*self.paths, path), sizes=(*self.sizes, size), index=index)

    def row_at(self, place: Place) -> tuple[Identity, Words]:
        part, row = place
        rows = self._slice(part, row)
        return identities(placed(rows, part, row))[0], _words(rows)

    def words_at(self, place: Place) -> Words:
        """Quickest in order of place."""
        return _words(self._slice(*place))

    def extra_at(self, place: Place) -> str | None:
        extra: str | None = self._slice(*place)["extra"][0].as_py()
        return extra

    def starting_with(self, part: int, text: str) -> Iterator[Place]:
        texts = (rows["text"] for rows in iter_parquet(self.paths[part], ["text"]))
        starts = [np.asarray(pc.starts_with(each, text).fill_null(False)) for each in texts]
        return ((part, int(row)) for row in np.flatnonzero(np.concatenate(starts)))

    def _slice(self, part: int, row: int) -> pa.Table:
        for (own, start), rows in self._group.items():
            if own == part and start <= row < start + len(rows):
                return rows.slice(row - start, 1)
        with pq.ParquetFile(self.paths[part]) as file:
            sizes = (file.metadata.row_group(n).num_rows for n in range(file.num_row_groups))
            starts = np.cumsum([0, *sizes])
            group = int(starts.searchsorted(row, "right")) - 1
            self._group.clear()
            self._group[part, int(starts[group])] = file.read_row_group(group, COLUMNS)
        return self._slice(part, row)


def placed(rows: pa.Table, part: int, first_row: int) -> pa.Table:
    numbers = pa.array(np.arange(first_row, first_row + len(rows)))
    return rows.append_column("part", pa.repeat(part, len(rows))).append_column("row", numbers)


def with_every_version(index: IdentityIndex, keys: pa.ChunkedArray) -> pa.Table:
    """A later version may have other words, and another source than the one that its id names."""
    found = index.find(keys)
    ids = found["review_id"]
    more = ids.filter(pc.invert(pc.is_in(ids, keys.combine_chunks())))
    return index.find(pa.chunked_array([*keys.chunks, *more.chunks])) if len(more) else found


def by_id(rows: Iterable[Identity]) -> Versions:
    versions: Versions = defaultdict(list)
    for row in rows:
        versions[row.review_id].append(row)
    return versions


def _words(row: pa.Table) -> Words:
    return Words(row["title"][0].as_py(), row["text"][0].as_py())
