"""For each unit, a number that changes whenever anything that its prediction depends on does."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.util import hash_array, hash_pandas_object

from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.state import Array
from crowdvoice.tasks.execution.job import Job

KEYS = "keys.parquet"


@dataclass(frozen=True)
class UnitKeys:
    """`units` has the unit's columns and its `key`. The others give each row's place in it."""

    units: pd.DataFrame
    of_reviews: Array
    of_items: Array

    @classmethod
    def of(cls, job: Job, index: pd.DataFrame, items: pd.DataFrame, basis: str) -> "UnitKeys":
        """`items` are the described ones, if the capability reads them."""
        marked = index[["serial", "duplicate_of"]]
        for need, folder in zip(job.capability.needs, job.need_folders, strict=True):
            on, keys = CAPABILITIES[need].unit_columns, read_keys(folder).astype({"key": "UInt64"})
            marked[f"{need} key"] = index[on].merge(keys, how="left", on=on)["key"].array
        marks = np.concatenate([hash_pandas_object(each, index=False) for each in (marked, items)])
        unit = job.capability.unit_columns
        numbers: Array
        if job.capability.unit == "review":
            units, numbers = index[unit], np.arange(len(index))
        else:
            rows = pd.concat([index[unit], items[unit]], ignore_index=True)
            numbers = rows.groupby(unit, sort=False).ngroup().to_numpy(np.int64)
            units = rows.iloc[np.unique(numbers, return_index=True)[1]].reset_index(drop=True)
        sums = np.full(len(units), int(basis[:16], 16), np.uint64)
        np.add.at(sums, numbers, marks)
        return cls(units.assign(key=hash_array(sums)), numbers[: len(index)], numbers[len(index) :])


def read_keys(folder: Path) -> pd.DataFrame:
    return to_frame(read_parquet(folder / KEYS))
