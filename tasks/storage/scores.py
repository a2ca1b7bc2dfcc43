"""Reads and replaces a capability's stored scores: a card, and the files that it lists.

A capability that works by review has a file for each prepared file. One that works by item has one.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.util import hash_array

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.ids import are_among, item_names
from crowdvoice.core.parquet import iter_parquet, read_parquet
from crowdvoice.core.streams import where
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.state import Array
from crowdvoice.tasks.storage.prepared import ROWS_A_PASS
from crowdvoice.tasks.storage.registry import CARD

# In a review's file. A review that got no row still has its key, beside nulls.
KEY = pa.field("scored_as", pa.uint64())
KEYED_COLUMNS = ["serial", "duplicate_of"]
# The entries of the card's `files`, for a capability that works by item.
ITEMS, ITEM_KEYS = "items", "keys"
# Releases that kept no list had this one file.
UNLISTED = {ITEMS: "scores.parquet"}


def keys_of(index: pd.DataFrame) -> Array:
    """For each review, a number that changes whenever anything about it does."""
    keys = index["serial"].to_numpy().astype(np.uint64)
    # Few are duplicates, and hashing even a missing string is slow.
    is_duplicate = index["duplicate_of"].notna().to_numpy()
    keys[is_duplicate] ^= hash_array(index["duplicate_of"][is_duplicate].to_numpy(object))
    return hash_array(keys)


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
    def paths(self) -> list[Path]:
        """Of the files that hold its rows."""
        return [path for part, path in self.files.items() if part != ITEM_KEYS]

    @property
    def version(self) -> object:
        """While it stays, so does what these scores say of a review that stays."""
        return self.card.get("basis" if self.capability.unit == "review" else "files")

    def usable_files(self, basis: str) -> dict[str, Path]:
        """Those that the same model, settings and code made."""
        return self.files if self.card.get("basis") == basis else {}

    def tables(self, paths: Iterable[Path] | None = None) -> Iterator[pa.Table]:
        """Of the capability's schema. A column that an earlier release lacked is null."""
        paths = self.paths if paths is None else paths
        return (self._conformed(x) for path in paths for x in iter_parquet(path, rows=ROWS_A_PASS))

    def of_reviews(self, index: pd.DataFrame) -> pa.Table:
        """The rows on these reviews, or on their items. Only their parts' files are read."""
        is_by_item, name = self.capability.unit == "item", self.capability.name
        if not self.files.keys() >= ({ITEMS} if is_by_item else set(index["part"].unique())):
            raise UserError(f"Some reviews have no {name} yet. Run score@{name} first.")
        found = [self.capability.schema.empty_table()]
        if is_by_item:
            found += (x.filter(are_among(item_names(x), item_names(index))) for x in self.tables())
        for part, ids in () if is_by_item else index["review_id"].groupby(index["part"]):
            table = read_parquet(self.files[str(part)])
            found.append(self._conformed(where(table, are_among(table["review_id"], ids))))
        return pa.concat_tables(found)

    def commit(self, card: Mapping[str, Any], files: Mapping[str, Path]) -> None:
        """Until the card is written, readers see the old scores whole."""
        names = {part: path.name for part, path in files.items()}
        write_json(self.folder / CARD, {**card, "files": names})
        for path in set(self.folder.glob("*.parquet*")) - set(files.values()):
            path.unlink()

    def _conformed(self, table: pa.Table) -> pa.Table:
        schema = self.capability.schema
        if KEY.name in table.column_names:
            table = where(table.drop_columns(KEY.name), table["review_id"].is_valid())
        return pa.concat_tables([schema.empty_table(), table], promote_options="default")


def scored_keys(files: Iterable[Path]) -> Array:
    """Of the reviews in these files."""
    chunks = [x for path in files for x in read_parquet(path, [KEY.name])[KEY.name].chunks]
    keys: Array = pa.chunked_array(chunks, KEY.type).unique().to_numpy()
    return keys
