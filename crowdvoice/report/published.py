"""Reads the published tables of reviews and of their scores, a partition at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdvoice.core.ids import are_among, places_of
from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.core.partitions import partitions_of
from crowdvoice.core.streams import where
from crowdvoice.trends.counts import POINT_KEY

CODED_MENTIONS = ["field", *POINT_KEY, "sentiment"]
# What is read of each table that has the reviews' partitions.
SCORES = {
    "sentiment": {"p_positive": pa.float64(), "sentiment": pa.string()},
    "headline": {"headline": pa.string()},
    "themes": {
        **dict.fromkeys(CODED_MENTIONS, pa.dictionary(pa.int32(), pa.string())),
        **dict.fromkeys(["start", "end"], pa.int32()),
        **dict.fromkeys(["p_positive", "quotability"], pa.float64()),
        "is_request": pa.bool_(),
    },
}


@dataclass(frozen=True)
class Published:
    """`unscored` has, by capability, the ids of the reviews that its table does not speak for."""

    folder: Path
    unscored: Mapping[str, "pd.Series[str]"]

    @cached_property
    def places(self) -> list[range]:
        """Of each partition's distinct reviews."""
        ends = np.cumsum([len(each) for each in self.reviews(["duplicate_of"])]).tolist()
        return list(map(range, [0, *ends], ends))

    def table(self, name: str) -> Path:
        return self.folder / f"{name}.parquet"

    def files(self, name: str) -> list[Path]:
        """None if the capability published nothing."""
        return partitions_of(self.table(name)) if self.table(name).exists() else []

    def reviews(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        """The distinct ones, by partition."""
        return (self.reviews_in(at, columns) for at in range(len(self.files("reviews"))))

    def reviews_in(self, partition: int, columns: Sequence[str]) -> pa.Table:
        rows = read_parquet(self.files("reviews")[partition], list({*columns, "duplicate_of"}))
        return where(rows.select(columns), rows["duplicate_of"].is_null())

    def scores(self, name: str, partition: int, ids: pa.ChunkedArray) -> pd.DataFrame:
        """The rows on these reviews, in their order. Each is `at` its review's number there."""
        schema = pa.schema({"review_id": pa.string(), **SCORES[name]})
        coded = [field.name for field in schema if pa.types.is_dictionary(field.type)]
        files = self.files(name)
        rows = (
            read_parquet(files[partition], schema.names, coded) if files else schema.empty_table()
        )
        at = places_of(rows["review_id"], ids)
        kept = np.flatnonzero(np.append(self.speaks_for(name, ids), False)[at])
        order = kept[at[kept].argsort(kind="stable")]
        return to_frame(rows.drop_columns("review_id").take(order)).assign(at=at[order])

    def speaks_for(self, name: str, ids: Any) -> Any:
        return ~are_among(ids, self.unscored.get(name, [])) & self.table(name).exists()
