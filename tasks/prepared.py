"""Reads data/prepared: an index of the reviews that stand, and the parts that hold them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from crowdvoice.core.files import read_parquet, to_frame
from crowdvoice.core.preparation import PREPARED_SCHEMA
from crowdvoice.core.workspace import Workspace

_PLACE = [("part", pa.string()), ("row", pa.int64())]
_INDEXED = ("review_id", "domain", "item_id", "text_hash", "duplicate_of")
# Parts never change, so a review's part and row stand for all of its content.
INDEX_SCHEMA = pa.schema([*(PREPARED_SCHEMA.field(name) for name in _INDEXED), *_PLACE])
REJECTED_SCHEMA = pa.schema([("review_id", pa.string()), ("rejected_for", pa.string()), *_PLACE])


class Prepared:
    def __init__(self, workspace: Workspace) -> None:
        self.parts = workspace.prepared / "parts"
        self.index_path = workspace.prepared / "index.parquet"
        self.rejected_path = workspace.prepared / "rejected.parquet"
        self.items_path = workspace.prepared / "items.parquet"

    def index(self) -> pd.DataFrame:
        """A row for each review, sorted by domain, item and id."""
        return to_frame(read_parquet(self.index_path))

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
        places = index.reset_index(drop=True)
        pieces, order = [], []
        for part, in_part in places.groupby("part"):
            with pq.ParquetFile(self.parts / f"{part}.parquet") as file:
                groups = range(file.num_row_groups)
                starts = np.cumsum([0, *(file.metadata.row_group(n).num_rows for n in groups)])
                group_of = np.searchsorted(starts, in_part["row"].to_numpy(int), side="right") - 1
                for group in np.unique(group_of):
                    rows = in_part["row"][group_of == group]
                    table = file.read_row_group(group, stored)
                    pieces.append(table.take(rows.to_numpy(int) - starts[group]))
                    order.append(rows.index.to_numpy())
        table = pa.concat_tables(pieces).take(np.concatenate(order).argsort())
        duplicate_of = pa.array(places["duplicate_of"], pa.string())
        return table.append_column("duplicate_of", duplicate_of).select(schema.names).cast(schema)


def in_batches(index: pd.DataFrame, unit: Sequence[str], rows: int) -> Iterator[pd.DataFrame]:
    """The index in pieces of about this many rows, with no unit cut in two."""
    place = pd.Series(range(len(index)), index.index)
    first = place.groupby([index[name] for name in unit]).transform("min")
    for _, batch in index.groupby(first // rows):
        yield batch
