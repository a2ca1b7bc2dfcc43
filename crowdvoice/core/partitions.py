"""A published table: one Parquet file or, if it is large, a folder of its partitions.

A folder's first file has no rows, only the table's metadata, which changes in every run.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from crowdvoice.core.parquet import count_rows, iter_parquet


def file_of(table: Path, number: int) -> Path:
    """In a folder. The partitions count from 1."""
    return table / f"{number:05}.parquet"


def files_of(table: Path) -> list[Path]:
    return sorted(table.glob("[0-9]*.parquet")) if table.is_dir() else [table]


def partitions_of(table: Path) -> list[Path]:
    return files_of(table)[table.is_dir() :]


def count_table(table: Path) -> int:
    return sum(map(count_rows, files_of(table)))


def iter_table(table: Path, columns: Sequence[str] | None, rows: int) -> Iterator[pa.Table]:
    return (each for path in partitions_of(table) for each in iter_parquet(path, columns, rows))
