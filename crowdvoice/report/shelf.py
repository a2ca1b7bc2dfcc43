"""Keeps the report's batches: the first few in memory, and the others in a file with no name."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import pandas as pd
import pyarrow as pa

from crowdvoice.trends.batches import Batch

MOST_HELD = 10


def shelve(batches: Iterator[Batch], folder: Path) -> list[Batch]:
    """The file goes when the batches do."""
    kept, file = list[Batch](), None
    for batch in batches:
        if len(kept) >= MOST_HELD:
            file = file or TemporaryFile(dir=folder)  # noqa: SIM115
            batch = _OnDisk(file, {name: _write(file, frame) for name, frame in batch.items()})
        kept.append(batch)
    return kept


@dataclass(frozen=True)
class _OnDisk(Mapping[str, pd.DataFrame]):
    """`places` has each frame's length and offset, in bytes."""

    file: IO[bytes]
    places: dict[str, tuple[int, int]]

    def __getitem__(self, name: str) -> pd.DataFrame:
        stored = os.pread(self.file.fileno(), *self.places[name])
        frame: pd.DataFrame = pa.ipc.open_stream(stored).read_pandas(split_blocks=True)
        return frame

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


def _write(file: IO[bytes], frame: pd.DataFrame) -> tuple[int, int]:
    table, offset = pa.Table.from_pandas(frame), file.tell()
    with pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table)
    file.flush()
    return file.tell() - offset, offset
