"""The published tables as the report reads them: distinct reviews, newest first, numbered."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson
import pandas as pd
import pyarrow as pa

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.files import read_json, read_parquet, to_frame
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.settings import ReportSettings
from crowdvoice.core.titles import is_placeholder
from crowdvoice.trends.counts import stances
from crowdvoice.trends.periods import days_of

SPLIT_COLUMNS = ("source", "language", "rating", "label", "grade", "verified")
NOT_GIVEN = "(not given)"
MIN_TIMES_LONGER = 2

Record = dict[Any, Any]


@dataclass(frozen=True)
class Insights:
    folder: Path
    settings: ReportSettings

    @cached_property
    def stored(self) -> pd.DataFrame:
        """Duplicates too."""
        return to_frame(read_parquet(self.folder / "reviews.parquet"))

    @cached_property
    def reviews(self) -> pd.DataFrame:
        """The index is the `row` that links name. `item` is the key of the review's item."""
        rows = self.stored[self.stored["duplicate_of"].isna()]
        rows = rows.merge(self._item_keys).merge(
            self._scores("sentiment", "p_positive"), how="left"
        )
        rows = rows.merge(self._scores("rank", "credibility"), how="left")
        rows = rows.sort_values(["posted_at", "review_id"], ascending=False, ignore_index=True)
        rows["headline"] = self._headlines(rows)
        split = split_values(rows, self.settings.by) if self.settings.by else NOT_GIVEN
        share = rows["rating"] / rows["rating_max"]
        return rows.assign(row=rows.index, day=days_of(rows), share=share, split=split)

    @cached_property
    def items(self) -> pd.DataFrame:
        """Largest first."""
        items = to_frame(read_parquet(self.folder / "items.parquet")).merge(self._item_keys)
        order = ["reviews", "name", *ITEM_KEY]
        return items.sort_values(order, ascending=[False, True, True, True], ignore_index=True)

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """The join drops duplicates, and what stale themes name that the store no longer holds."""
        columns = [
            "review_id",
            "field",
            "start",
            "end",
            "theme_id",
            "theme",
            "sentiment",
            "p_positive",
        ]
        found = self.table("themes", columns)
        return found.merge(self.reviews[["review_id", "row", "domain", "item", "credibility"]])

    @cached_property
    def taken(self) -> pd.DataFrame:
        return stances(self.mentions)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_json(self.folder / "manifest.json")

    def table(self, name: str, columns: list[str]) -> pd.DataFrame:
        """Empty if the capability published nothing."""
        path = self.folder / f"{name}.parquet"
        nothing = pa.schema((column, pa.string()) for column in columns).empty_table()
        return to_frame(read_parquet(path, columns) if path.exists() else nothing)

    def _headlines(self, reviews: pd.DataFrame) -> "pd.Series[str]":
        """For reviews with no title of their own that are long enough to need one."""
        found = self.table("headline", ["review_id", "headline"])
        headlines = reviews[["review_id"]].merge(found, how="left")["headline"]
        is_longer = reviews["text"].str.len() > MIN_TIMES_LONGER * headlines.str.len()
        return headlines.where(is_longer & reviews["title"].fillna("").map(is_placeholder))

    def _scores(self, name: str, column: str) -> pd.DataFrame:
        return self.table(name, ["review_id", column]).astype({column: float})

    @cached_property
    def _item_keys(self) -> pd.DataFrame:
        """A page is named by a hash, never by a user's text."""
        items = to_frame(read_parquet(self.folder / "items.parquet", ITEM_KEY))
        keys = [hash_values(*key)[:12] for key in items.itertuples(index=False)]
        return items.assign(item=pd.Series(keys, dtype=str))


def split_values(reviews: pd.DataFrame, column: str) -> "pd.Series[str]":
    """Each review's value of a schema column, or of one that `extra` keeps."""
    extras = [orjson.loads(each) for each in reviews["extra"].fillna("{}")]
    kept = {name for extra in extras for name in extra}
    by_plain = {_plain(name): name for name in (*SPLIT_COLUMNS, *sorted(kept))}
    if _plain(column) not in by_plain:
        raise UserError(
            f"The reviews have no column {column!r} to split by. "
            + suggest(column, by_plain.values())
        )
    if by_plain[_plain(column)] in kept:
        spellings = [name for name in sorted(kept) if _plain(name) == _plain(column)]
        values = [
            next((extra[name] for name in spellings if name in extra), None) for extra in extras
        ]
    else:
        values = list(reviews[_plain(column)])
    shown = (
        "" if value is None or value is pd.NA or value != value else str(value).strip()
        for value in values
    )
    return pd.Series([each or NOT_GIVEN for each in shown], reviews.index, dtype=str)


def records(frame: pd.DataFrame) -> list[Record]:
    """Rows with None for every kind of missing value, as the templates expect."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def grouped(frame: pd.DataFrame, by: str) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for record in records(frame):
        groups.setdefault(record[by], []).append(record)
    return groups


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
