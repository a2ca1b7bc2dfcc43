"""Reads and replaces a capability's stored scores: a card, and the files that it lists.

A capability that works by review has a file for each prepared file. One that works by item has one.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.util import hash_pandas_object

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.parquet import read_parquet
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.state import Array
from crowdvoice.tasks.storage.registry import CARD

# In a review's file. A review that got no row still has its key, beside nulls.
KEY = pa.field("scored_as", pa.uint64())
# The entries of the card's `files`, for a capability that works by item.
ITEMS, ITEM_KEYS = "items", "keys"
# Releases that kept no list had this one file.
UNLISTED = {ITEMS: "scores.parquet"}


def keys_of(index: pd.DataFrame) -> Array:
    """For each review, a number that changes whenever anything about it does."""
    return hash_pandas_object(index[["serial", "duplicate_of"]], index=False).to_numpy()


def is_about(scores: pa.Table, units: pd.DataFrame) -> pa.ChunkedArray:
    """For each row, whether it is of one of the `units`, which has only their key's columns."""

    # Arrow narrows millions of rows far sooner than a merge would.
    def names(table: pa.Table) -> pa.ChunkedArray:
        columns = (table[name].cast(pa.string()) for name in units.columns)
        return reduce(lambda a, b: pc.binary_join_element_wise(a, b, "\x1f"), columns)

    return pc.is_in(names(scores), names(pa.Table.from_pandas(units, preserve_index=False)))


class Scores:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.folder, self.capability = workspace.scores(name), CAPABILITIES[name]

    @cached_property
    def card(self) -> dict[str, Any]:
        """Empty if nothing was scored yet."""
        return read_json(self.folder / CARD) if (self.folder / CARD).exists() else {}

    @cached_property
    def files(self) -> dict[str, Path]:
        names = self.card.get("files", UNLISTED) if self.card else {}
        return {part: self.folder / name for part, name in names.items()}

    @property
    def version(self) -> object:
        """While it stays, so does what these scores say of a review that stays."""
        return self.card.get("basis" if self.capability.unit == "review" else "files")

    def usable_files(self, basis: str) -> dict[str, Path]:
        """Those that the same model, settings and code made."""
        return self.files if self.card.get("basis") == basis else {}

    def tables(self) -> Iterator[pa.Table]:
        """Of the capability's schema. A column that an earlier release lacked is null."""
        return (self._table(path) for part, path in self.files.items() if part != ITEM_KEYS)

    def of_reviews(self, index: pd.DataFrame) -> pa.Table:
        """The rows on these reviews, or on their items. Only their parts' files are read."""
        is_by_item, name = self.capability.unit == "item", self.capability.name
        if not self.files.keys() >= ({ITEMS} if is_by_item else set(index["part"].unique())):
            raise UserError(f"Some reviews have no {name} yet. Run score@{name} first.")
        units, found = index[self.capability.unit_columns], [self.capability.schema.empty_table()]
        by_file: Iterable[tuple[object, pd.DataFrame]]
        by_file = [(ITEMS, units)] if is_by_item else units.groupby(index["part"], observed=True)
        for part, own in by_file:
            table = self._table(self.files[str(part)])
            found.append(table.filter(is_about(table, own)))
        return pa.concat_tables(found)

    def commit(self, card: Mapping[str, Any], files: Mapping[str, Path]) -> None:
        """Until the card is written, readers see the old scores whole."""
        names = {part: path.name for part, path in files.items()}
        write_json(self.folder / CARD, {**card, "files": names})
        for path in set(self.folder.glob("*.parquet*")) - set(files.values()):
            path.unlink()

    def _table(self, path: Path) -> pa.Table:
        schema, table = self.capability.schema, read_parquet(path)
        if KEY.name in table.column_names:
            table = table.filter(table["review_id"].is_valid()).drop_columns(KEY.name)
        return pa.concat_tables([schema.empty_table(), table], promote_options="default")


def scored_keys(files: Iterable[Path]) -> Array:
    """Of the reviews in these files."""
    chunks = [x for path in files for x in read_parquet(path, [KEY.name])[KEY.name].chunks]
    keys: Array = pa.chunked_array(chunks, KEY.type).unique().to_numpy()
    return keys
