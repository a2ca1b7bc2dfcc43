"""What has happened to each item since it was last scored, and which of its reviews to read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.util import hash_pandas_object

from crowdvoice.core.ids import item_names, places_of
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.tallies import add_up
from crowdvoice.models.state import Array
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.scores import KEYED_COLUMNS, keys_of

# An item with fewer reviews is scored anew for any new one. A larger one waits for this growth,
# or for a retraining.
SMALL_ITEM, GROWTH = 100, 0.1
# An item's `key` sums up its reviews and its description, and `size` is its size when it was last
# scored whole. All have the `arrival` of the store's last part, and a hash of the `snapshot`.
KEYS_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ITEM_KEY),
        ("key", pa.uint64()),
        ("size", pa.int64()),
        ("arrival", pa.string()),
        ("snapshot", pa.string()),
    ]
)
LOTS = 16**8


@dataclass(frozen=True)
class Changes:
    """A review that came after `since`, to an item that is not scored anew, is *late*.

    Attributes:
        items: sorted, with the columns of KEYS_SCHEMA, their `reviews`, how many are `late`,
            their lowest `lot`, and whether each `is_stale`.
    """

    items: pd.DataFrame
    since: str

    @classmethod
    def of(
        cls, old: pd.DataFrame, prepared: Prepared, described: pd.DataFrame, snapshot: str
    ) -> "Changes":
        since, latest = max(old["arrival"], default=""), ""
        marks = hash_pandas_object(described, index=False).to_numpy()
        tallies = [described[ITEM_KEY].assign(key=marks, settled=marks, reviews=0, new=0, lot=LOTS)]
        for index in map(
            to_frame, prepared.index([*ITEM_KEY, "arrival", "text_hash", *KEYED_COLUMNS])
        ):
            tallies.append(_tally(index, since))
            latest = max([latest, *index["arrival"].unique()])
        items = add_up(tallies, ITEM_KEY, {"lot": "min"})
        # An item has no match if one of its old reviews was revised or removed.
        settled = items[ITEM_KEY].assign(key=items["settled"]).merge(old, how="left")
        size, before = items["reviews"], settled["size"].fillna(-1).astype(int)
        is_due = (size < SMALL_ITEM) | (size >= (1 + GROWTH) * before)
        is_stale = (is_due | (settled["snapshot"] != snapshot)) & (size != before)
        found = items.assign(size=size.where(is_stale, before), late=items["new"].mask(is_stale, 0))
        return cls(found.assign(arrival=latest, snapshot=snapshot, is_stale=is_stale), since)

    def numbers_of(self, rows: pa.Table | pd.DataFrame) -> Array:
        """Each row's item's place among the `items`, or -1."""
        return places_of(item_names(rows), self._names)

    @cached_property
    def _names(self) -> pa.Array:
        return item_names(self.items)


def lots_of(index: pd.DataFrame) -> Array:
    """For each review, a number under `LOTS` that its text draws. Copies draw the same."""
    digits = pc.utf8_slice_codeunits(pa.array(index["text_hash"], pa.string()), 0, 8)
    return np.asarray(pc.binary_join_element_wise("0x", digits, "").cast(pa.int64()))


def _tally(index: pd.DataFrame, since: str) -> pd.DataFrame:
    keys, is_new = keys_of(index), (index["arrival"] > since).to_numpy(bool)
    rows = index[ITEM_KEY].assign(
        key=keys, settled=keys * ~is_new, reviews=1, new=is_new.astype(int), lot=lots_of(index)
    )
    sums = dict.fromkeys(["key", "settled", "reviews", "new"], "sum")
    return rows.groupby(ITEM_KEY, as_index=False).agg(sums | {"lot": "min"})
