"""Reads data/prepared: an index of the reviews that stand, and the parts that hold them.

The index has a file for each part, whose name changes whenever one of that part's reviews does.
"""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from crowdvoice.core.hashing import hash_fraction, hash_values
from crowdvoice.core.parquet import (
    count_rows,
    iter_parquet,
    read_parquet,
    take_rows,
    to_frame,
)
from crowdvoice.core.partitions import count_table, files_of
from crowdvoice.core.preparation import PREPARED_SCHEMA
from crowdvoice.core.schema import ITEM_KEY, fields_of
from crowdvoice.core.streams import rebatched
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.journal import part_stamp

_PLACE = [("part", pa.string()), ("row", pa.int64())]
_INDEXED = ("review_id", *ITEM_KEY, "posted_at", "collected_at", "text_hash", "duplicate_of")
# Stands for all of a review's content, and stays when its part moves into a pack.
SERIAL = pa.field("serial", pa.int64())
# The stamp of the store's part that a review came in.
ARRIVAL = pa.field("arrival", pa.string())
INDEX_SCHEMA = pa.schema([*map(PREPARED_SCHEMA.field, _INDEXED), SERIAL, ARRIVAL, *_PLACE])
# All that `read` needs of the index.
WHEREABOUTS = ["part", "row", "duplicate_of"]
REJECTED_SCHEMA = pa.schema([("review_id", pa.string()), ("rejected_for", pa.string()), *_PLACE])


class Prepared:
    def __init__(self, workspace: Workspace) -> None:
        self.parts = workspace.prepared / "parts"
        self.index_path = workspace.prepared / "index.parquet"
        self.rejected_path = workspace.prepared / "rejected.parquet"
        self.items_path = workspace.prepared / "items.parquet"

    def path_of(self, part: str) -> Path:
        return self.parts / f"{part}.parquet"

    def count(self) -> int:
        """Of the reviews that stand."""
        return count_table(self.index_path)

    def index(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """A row for each review, in the order of the parts, in one batch or more."""
        files = files_of(self.index_path)
        tables = (x for path in files for x in iter_parquet(path, columns, ROWS_A_PASS))
        batches = rebatched(tables, ROWS_A_PASS)
        return chain([next(batches, None) or read_parquet(files[0], columns)], batches)

    def index_files(self) -> dict[str, Path]:
        """By part, for those that have a review."""
        files = filter(count_rows, files_of(self.index_path))
        return {path.stem.rpartition("-")[0]: path for path in files}

    def items(self) -> pd.DataFrame:
        """Those that were described, whether or not they have reviews."""
        return to_frame(read_parquet(self.items_path))

    def rejections(self) -> dict[str, int]:
        """How many rows were rejected for each reason."""
        return dict(Counter(read_parquet(self.rejected_path)["rejected_for"].to_pylist()))

    def read(self, index: pd.DataFrame, columns: Sequence[str] | None = None) -> pa.Table:
        """The reviews of some rows of the index, in its order. Only their row groups are read."""
        schema = fields_of(PREPARED_SCHEMA, columns or PREPARED_SCHEMA.names)
        if index.empty:
            return schema.empty_table()
        stored = [name for name in schema.names if name != "duplicate_of"]
        table = pa.concat_tables(
            take_rows(self.path_of(str(part)), rows.to_numpy(int), stored)
            for part, rows in index["row"].groupby(index["part"], sort=False)
        )
        duplicate_of = pa.array(index["duplicate_of"], pa.string())
        return table.append_column("duplicate_of", duplicate_of).select(schema.names).cast(schema)


# A piece is what one worker takes, and the most in a prepared file. A pass is read at one time.
ROWS_A_PIECE, ROWS_A_PASS = 25_000, 50_000
# The fewest parts in a run, whose small ones are packed together. On average it has twice as many.
MIN_PARTS = 32


class Slice(NamedTuple):
    """Some rows of a part of the store."""

    part: str
    start: int
    rows: int

    @property
    def name(self) -> str:
        return f"{self.part}.{self.start:010}.{self.rows}"


def plan_files(rows: Mapping[str, int]) -> dict[str, list[Slice]]:
    """What each prepared file holds, by its name. All are in order of arrival.

    A large part is cut up. Small ones are packed together once their run is closed.
    """
    files = {}
    for run, is_closed in _runs(list(rows)):
        slices = [
            Slice(part, start, min(ROWS_A_PIECE, rows[part] - start))
            for part in run
            for start in range(0, rows[part], ROWS_A_PIECE)
        ]
        for first, *others in _packs(slices) if is_closed else ([each] for each in slices):
            suffix = f"+{hash_values(*others)}" if others else ""
            files[first.name + suffix] = [first, *others]
    return files


def holds_only(file: Path, parts: Container[str]) -> bool:
    """False for a pack, whose name does not say which parts it holds."""
    return "+" not in file.name and file.name.partition(".")[0] in parts


def _packs(slices: list[Slice]) -> list[list[Slice]]:
    packs: list[list[Slice]] = []
    for each in slices:
        if not packs or each.rows + sum(x.rows for x in packs[-1]) > ROWS_A_PIECE:
            packs.append([])
        packs[-1].append(each)
    return packs


def _runs(parts: list[str]) -> Iterator[tuple[list[str], bool]]:
    """A part's name says if it closes a run. By count, one removal would shift all later runs."""
    run = []
    for part in parts:
        run.append(part)
        if len(run) >= MIN_PARTS and hash_fraction(part_stamp(part)) * MIN_PARTS < 1:
            yield run, True
            run = []
    yield run, False
