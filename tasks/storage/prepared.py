"""Reads data/prepared: an index of the reviews that stand, and the parts that hold them."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdvoice.core.hashing import hash_fraction, hash_values
from crowdvoice.core.parquet import read_parquet, take_rows, to_frame
from crowdvoice.core.preparation import PREPARED_SCHEMA
from crowdvoice.core.streams import ahead, reordered
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.state import Array
from crowdvoice.store.journal import part_stamp

_PLACE = [("part", pa.string()), ("row", pa.int64())]
_INDEXED = ("review_id", "domain", "item_id", "text_hash", "duplicate_of")
# Stands for all of a review's content, and stays when its part moves into a pack.
SERIAL = pa.field("serial", pa.int64())
# The stamp of the store's part that a review came in.
ARRIVAL = pa.field("arrival", pa.string())
INDEX_SCHEMA = pa.schema([*map(PREPARED_SCHEMA.field, _INDEXED), SERIAL, ARRIVAL, *_PLACE])
REJECTED_SCHEMA = pa.schema([("review_id", pa.string()), ("rejected_for", pa.string()), *_PLACE])


class Prepared:
    def __init__(self, workspace: Workspace) -> None:
        self.parts = workspace.prepared / "parts"
        self.index_path = workspace.prepared / "index.parquet"
        self.rejected_path = workspace.prepared / "rejected.parquet"
        self.items_path = workspace.prepared / "items.parquet"

    def index(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each review, sorted by domain, item and id."""
        return to_frame(read_parquet(self.index_path, columns, categories=["part", ARRIVAL.name]))

    def items(self) -> pd.DataFrame:
        """Those that were described, whether or not they have reviews."""
        return to_frame(read_parquet(self.items_path))

    def rejections(self) -> dict[str, int]:
        """How many rows were rejected for each reason."""
        return dict(Counter(read_parquet(self.rejected_path)["rejected_for"].to_pylist()))

    def read(self, index: pd.DataFrame, columns: Sequence[str] | None = None) -> pa.Table:
        """The reviews of some rows of the index, in that order. Only their row groups are read."""
        schema = pa.schema(map(PREPARED_SCHEMA.field, columns or PREPARED_SCHEMA.names))
        if index.empty:
            return schema.empty_table()
        stored = [name for name in schema.names if name != "duplicate_of"]
        order = stored_order(index)
        parts, rows = index["part"].iloc[order], index["row"].to_numpy(int)[order]
        by_part = parts.groupby(parts, sort=False, observed=True).indices
        in_order = sorted(by_part.items(), key=lambda pair: pair[1][0])
        table = pa.concat_tables(
            take_rows(self.parts / f"{part}.parquet", rows[at], stored) for part, at in in_order
        )
        if (np.diff(order) < 0).any():
            table = table.take(order.argsort())
        duplicate_of = pa.array(index["duplicate_of"], pa.string())
        return table.append_column("duplicate_of", duplicate_of).select(schema.names).cast(schema)


def stored_order(index: pd.DataFrame) -> Array:
    """The order in which these rows of the index lie in the parts."""
    return np.lexsort((index["row"].to_numpy(int), pd.factorize(index["part"], sort=True)[0]))


# A piece is what one worker takes, and the most in a prepared file. A pass is read at one time.
ROWS_A_PIECE, ROWS_A_PASS = 10_000, 25_000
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


def item_pieces(
    workspace: Workspace, index: pd.DataFrame, items: Array, columns: Sequence[str]
) -> Iterator[pa.Table]:
    """`items` numbers each row's item. A piece is larger than usual by at most one item."""
    order = items.argsort(kind="stable")
    firsts = np.unique(items[order], return_index=True)[1]
    starts = firsts[np.unique(firsts // ROWS_A_PIECE, return_index=True)[1]]
    return in_order(workspace, index.iloc[order], starts, columns)


def in_order(
    workspace: Workspace, index: pd.DataFrame, starts: Array, columns: Sequence[str]
) -> Iterator[pa.Table]:
    """In pieces that begin at `starts`. Read one by one, each would touch every row group."""
    order = stored_order(index)
    workspace.scratch.mkdir(parents=True, exist_ok=True)
    stored = ahead(_as_stored(workspace, index, order, columns))
    return reordered(stored, order, starts, workspace.scratch)


def _as_stored(
    workspace: Workspace, index: pd.DataFrame, order: Array, columns: Sequence[str]
) -> Iterator[pa.Table]:
    for start in range(0, len(order), ROWS_A_PASS):
        yield Prepared(workspace).read(index.iloc[order[start : start + ROWS_A_PASS]], columns)
