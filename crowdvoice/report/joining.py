"""Joins the published tables into batches of distinct reviews, in the order of their own table.

A review's `place` is its number in its batch. Its `row` is its number in the whole report, newest
first, which links name and which stands in for its `review_id`. That itself is its `id`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdvoice.core.database import Database, open_database
from crowdvoice.core.ids import are_among
from crowdvoice.core.parquet import iter_parquet, to_frame
from crowdvoice.core.schema import ITEM_KEY, REVIEW_SCHEMA, fields_of
from crowdvoice.core.streams import ahead, rebatched, where
from crowdvoice.report.analysed import why_not_analysed
from crowdvoice.report.splits import SPLIT_COLUMNS, Splits, values_of
from crowdvoice.trends.batches import Batch, stances_in
from crowdvoice.trends.costs import ratings_of, scales_of
from crowdvoice.trends.counts import POINT_KEY
from crowdvoice.trends.periods import days_of

ROWS_A_BATCH = 100_000
CODED_MENTIONS = ["field", *POINT_KEY, "sentiment"]
# What is read of each table that speaks of reviews. A mention's texts are read as codes.
SCORES = {
    "sentiment": {"p_positive": pa.float64(), "sentiment": pa.string()},
    "rank": {"credibility": pa.float64()},
    "headline": {"headline": pa.string()},
    "themes": {
        **dict.fromkeys([*CODED_MENTIONS, "start", "end"], pa.int32()),
        **dict.fromkeys(["p_positive", "quotability"], pa.float64()),
        "is_request": pa.bool_(),
    },
}
CODED_COLUMNS = [*ITEM_KEY, "source", "language"]
PLAIN_COLUMNS = ["rating", "rating_max", "label", "grade", "posted_at"]
ANALYSED_COLUMNS = ["review_id", *ITEM_KEY, "item", "day", "score", "label"]
NUMBERED = """
    CREATE TABLE numbered AS SELECT review_id, rowid AS place,
        row_number() OVER (ORDER BY posted_at DESC NULLS LAST, review_id DESC) - 1 AS number
    FROM ages ORDER BY place
"""
JOINED = """
    CREATE TABLE {name} AS SELECT place, given.rowid AS number, given.* EXCLUDE (review_id)
    FROM given JOIN numbered USING (review_id) ORDER BY place
"""
BETWEEN = """
    SELECT * REPLACE ((place - $first)::INT AS place) FROM {name} AS whole
    WHERE whole.place >= $first AND whole.place < $end ORDER BY whole.place, number
"""


def distinct_reviews(folder: Path, columns: Sequence[str]) -> Iterator[pa.Table]:
    """A table for each batch."""
    stored = iter_parquet(folder / "reviews.parquet", [*columns, "duplicate_of"])
    distinct = (where(x.select(columns), x["duplicate_of"].is_null()) for x in stored)
    batches = rebatched(distinct, ROWS_A_BATCH)
    return chain([next(batches, fields_of(REVIEW_SCHEMA, columns).empty_table())], batches)


def _with_scores(database: Database, number: int, reviews: pa.Table) -> tuple[pd.DataFrame, Batch]:
    """A batch's reviews, and their rows in each of the database's tables."""
    bounds = {"first": number * ROWS_A_BATCH, "end": number * ROWS_A_BATCH + len(reviews)}
    found = {x: database.table(BETWEEN.format(name=x), **bounds) for x in ("numbered", *SCORES)}
    return to_frame(reviews), {name: to_frame(rows) for name, rows in found.items()}


@dataclass(frozen=True)
class Joining:
    """A batch has `reviews`, those of them that were `analysed`, `headlines`, and `mentions`.

    Attributes:
        unscored: by capability, the ids of the reviews that its table does not speak for.
        facts: those of the themes model.
    """

    folder: Path
    items: pd.DataFrame
    splits: Splits
    unscored: Mapping[str, "pd.Series[str]"]
    facts: Mapping[str, Any] | None

    def batches(self) -> Iterator[Batch]:
        scales = scales_of(map(to_frame, distinct_reviews(self.folder, ["domain", *PLAIN_COLUMNS])))
        columns = dict.fromkeys(
            ["review_id", *CODED_COLUMNS, *PLAIN_COLUMNS, *SPLIT_COLUMNS, "extra"]
        )
        with open_database(self.folder) as database:
            self._load(database)
            tables = enumerate(distinct_reviews(self.folder, list(columns)))
            for stored, found in ahead(_with_scores(database, *each) for each in tables):
                yield self._batch(stored, found, scales)

    def _load(self, database: Database) -> None:
        ages = fields_of(REVIEW_SCHEMA, ["review_id", "posted_at"])
        database.load("ages", ages, distinct_reviews(self.folder, ages.names))
        database.run(f"{NUMBERED}; DROP TABLE ages")
        for name, kinds in SCORES.items():
            schema = pa.schema({"review_id": pa.string(), **kinds})
            tables = self._read(name, schema.names, CODED_MENTIONS if name == "themes" else [])
            coded = map(self._coded, tables) if name == "themes" else tables
            database.load("given", schema, ahead(coded))
            database.run(f"{JOINED.format(name=name)}; DROP TABLE given")

    def _batch(self, stored: pd.DataFrame, found: Batch, scales: pd.DataFrame) -> Batch:
        is_unscored = {name: self._is_unscored(name, stored["review_id"]) for name in SCORES}
        scores = {x: found[x][~is_unscored[x][found[x]["place"]]] for x in SCORES}
        by_place = (scores[x].set_index("place") for x in ("sentiment", "rank", "headline"))
        own = pd.concat([x.drop(columns="number").reindex(stored.index) for x in by_place], axis=1)
        numbered = stored.join(own).assign(row=found["numbered"]["number"].to_numpy(int))
        reviews = self._reviews(numbered, is_unscored["themes"], scales)
        mentions = self._mentions(scores["themes"], reviews)
        reviews = reviews.set_axis(reviews["row"].to_numpy()).sort_index()
        return {
            "reviews": reviews,
            "analysed": reviews.loc[reviews["is_analysed"], ANALYSED_COLUMNS],
            "headlines": own[["headline"]],
            "mentions": mentions,
            **stances_in(mentions),
        }

    def _reviews(self, rows: pd.DataFrame, is_unscored: Any, scales: pd.DataFrame) -> pd.DataFrame:
        kept = rows[[*CODED_COLUMNS, *PLAIN_COLUMNS, "row", "p_positive"]]
        reviews = kept.astype(dict.fromkeys(CODED_COLUMNS, "category"))
        reasons = why_not_analysed(reviews["language"], is_unscored, self.facts)
        is_positive = (rows["sentiment"] == "positive").astype(float)
        return reviews.assign(
            id=rows["review_id"],
            place=rows.index,
            review_id=rows["row"],
            is_analysed=pd.isna(reasons),
            why_not_analysed=reasons,
            is_positive=is_positive.where(rows["sentiment"].notna()),
            # Outside English and Chinese, rank mistakes shared words like "the" for agreement.
            credibility=rows["credibility"].where(pd.isna(why_not_analysed(reviews["language"]))),
            item=self._items_of(reviews),
            score=ratings_of(reviews, scales),
            day=days_of(reviews),
            share=reviews["rating"] / reviews["rating_max"],
            **values_of(rows, self.splits),
        )

    def _mentions(self, found: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
        """In order of `place`. The index keeps the order of their own table."""
        own = found[reviews["is_analysed"].to_numpy()[found["place"]]]
        rows = reviews["row"].to_numpy(np.int32)[own["place"]]
        named = {x: pd.Categorical.from_codes(own[x], names) for x, names in self._names.items()}
        numbered = own.assign(**named, row=rows, review_id=rows)
        return numbered.set_axis(numbered.pop("number").to_numpy(int))

    @cached_property
    def _names(self) -> dict[str, pd.Index]:
        """For each of the mentions' coded columns, sorted."""
        found: dict[str, set[str]] = {name: set() for name in CODED_MENTIONS}
        for table in self._read("themes", CODED_MENTIONS, CODED_MENTIONS):
            for name, own in found.items():
                own.update(x for chunk in table[name].chunks for x in chunk.dictionary.to_pylist())
        return {name: pd.Index(sorted(own), dtype=str) for name, own in found.items()}

    def _coded(self, mentions: pa.Table) -> pa.Table:
        for name, names in self._names.items():
            codes = mentions[name].to_pandas().cat.set_categories(names).cat.codes
            mentions = mentions.drop_columns(name).append_column(name, pa.array(codes, pa.int32()))
        return mentions

    def _read(self, name: str, columns: list[str], coded: list[str]) -> Iterator[pa.Table]:
        if (path := self.folder / f"{name}.parquet").exists():
            yield from iter_parquet(path, columns, ROWS_A_BATCH, coded)

    def _is_unscored(self, name: str, ids: "pd.Series[str]") -> Any:
        is_there = (self.folder / f"{name}.parquet").exists()
        return are_among(ids, self.unscored.get(name, [])) | (not is_there)

    def _items_of(self, reviews: pd.DataFrame) -> pd.Categorical:
        """The codes are places in `items`."""
        known, own = (pd.MultiIndex.from_frame(each[ITEM_KEY]) for each in (self.items, reviews))
        return pd.Categorical.from_codes(known.get_indexer(own), pd.Index(self.items["item"]))
