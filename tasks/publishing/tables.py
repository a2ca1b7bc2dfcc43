"""Writes the published tables of reviews, items and scores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from crowdvoice.core.parquet import (
    Provenance,
    to_frame,
    to_table,
    write_parquet,
    write_parquet_batches,
)
from crowdvoice.core.partitions import file_of, iter_table
from crowdvoice.core.preparation import PREPARED_SCHEMA
from crowdvoice.core.reuse import Reuse, Written
from crowdvoice.core.schema import ITEM_KEY, ITEM_SCHEMA, REVIEW_SCHEMA
from crowdvoice.core.streams import rebatched
from crowdvoice.core.tallies import add_up
from crowdvoice.tasks.publishing.partitions import Partition, files_by_partition
from crowdvoice.tasks.storage.prepared import WHEREABOUTS
from crowdvoice.tasks.storage.scores import Scores

REVIEWS_A_GROUP, SCORES_A_GROUP = 50_000, 250_000
PUBLISHED_REVIEW_SCHEMA = pa.schema([*REVIEW_SCHEMA, PREPARED_SCHEMA.field("duplicate_of")])
PUBLISHED_ITEM_SCHEMA = pa.schema([*ITEM_SCHEMA, ("reviews", pa.int64())])

# What a partition is made from, and a function that gives its row groups.
Source = tuple[object, Callable[[], Iterable[pa.Table]]]


@dataclass(frozen=True)
class Tables:
    """A review and its scores are in partitions of the same number."""

    folder: Path
    partitions: Sequence[Partition]
    reuse: Reuse

    def write_reviews(self, made_from: Provenance) -> None:
        sources = [
            ([path.name for path in each.parts.values()], partial(_sorted_reviews, each))
            for each in self.partitions
        ]
        self._write("reviews", sources, PUBLISHED_REVIEW_SCHEMA, made_from)

    def write_scores(self, scores: Scores) -> None:
        """A file of scores is named by all that it was made from."""

        def source(files: list[Path]) -> Source:
            return [x.name for x in files], lambda: rebatched(scores.tables(files), SCORES_A_GROUP)

        capability, is_by_item = scores.capability, scores.capability.unit == "item"
        files = [scores.paths] if is_by_item else files_by_partition(scores, self.partitions)
        sources = list(map(source, files))
        self._write(capability.name, sources, capability.schema, scores.card["made_from"])

    def _write(
        self, name: str, sources: Sequence[Source], schema: pa.Schema, made_from: Provenance
    ) -> None:
        def write(path: Path, groups: Callable[[], Iterable[pa.Table]]) -> Written:
            write_parquet_batches(path, groups(), schema)
            return {path: ""}

        table = self.folder / f"{name}.parquet"
        if len(sources) == 1:
            write_parquet_batches(table, sources[0][1](), schema, made_from)
            return
        write_parquet(file_of(table, 0), schema.empty_table(), made_from)
        for number, (source, groups) in enumerate(sources, 1):
            self.reuse.files((name, number, source), partial(write, file_of(table, number), groups))


def _sorted_reviews(partition: Partition) -> Iterator[pa.Table]:
    schema = PUBLISHED_REVIEW_SCHEMA
    tables = (partition.prepared.read(x, schema.names) for x in partition.index(WHEREABOUTS))
    rows = pa.concat_tables([schema.empty_table(), *tables])
    order = [(name, "ascending") for name in (*ITEM_KEY, "review_id")]
    return rebatched([rows.sort_by(order)], REVIEWS_A_GROUP)


def write_items(folder: Path, described: pa.Table, made_from: Provenance = None) -> None:
    """Beside the folder's reviews.parquet."""
    columns = [*ITEM_KEY, "item_name", "duplicate_of"]
    how = {"item_name": "first", "reviews": "sum"}
    tallies = (
        rows.assign(reviews=rows["duplicate_of"].isna()).groupby(ITEM_KEY, as_index=False).agg(how)
        for rows in map(to_frame, iter_table(folder / "reviews.parquet", columns, REVIEWS_A_GROUP))
    )
    items = _items(add_up(tallies, ITEM_KEY, how), to_frame(described))
    write_parquet(folder / "items.parquet", to_table(items, PUBLISHED_ITEM_SCHEMA), made_from)


def _items(seen: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
    """Every item that has reviews or was described, with its count of distinct reviews."""
    items = described.merge(seen, how="outer", on=ITEM_KEY, sort=True)
    name = items["name"].fillna(items["item_name"]).fillna(items["item_id"])
    return items.assign(name=name, reviews=items["reviews"].fillna(0).astype(int))
