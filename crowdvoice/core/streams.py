"""Streams of tables, for rows that are too many to hold at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from os import SEEK_END
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

T = TypeVar("T")


def ahead(source: Iterable[T]) -> Iterator[T]:
    """A second thread makes each piece while the one before it is in use. None ends the stream."""
    pieces = iter(source)
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, pieces, None)
        while (piece := coming.result()) is not None:
            coming = thread.submit(next, pieces, None)
            yield piece


@contextmanager
def beside() -> Iterator[Callable[..., Future[Any]]]:
    """Yield a function that queues a call for a second thread. The block's end waits for them all.

    The first error of any is raised there. After an error, those that have not begun never do.
    """
    thread, calls = ThreadPoolExecutor(1), list[Future[Any]]()

    def start(work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        calls.append(thread.submit(work, *arguments))
        return calls[-1]

    try:
        yield start
        for call in calls:
            call.result()
    finally:
        thread.shutdown(cancel_futures=True)


def rebatched(tables: Iterable[pa.Table], rows: int) -> Iterator[pa.Table]:
    """Each but the last has exactly this many rows."""
    held = None
    for table in tables:
        held = pa.concat_tables([held, table]) if held else table
        while len(held) >= rows:
            yield held[:rows]
            held = held[rows:]
    if held:
        yield held


def where(table: pa.Table, is_kept: Any) -> pa.Table:
    """Arrow's own `filter` copies the table even if it keeps every row."""
    return table if np.all(is_kept) else table.filter(is_kept)


def cut_at(tables: Iterable[pa.Table], column: str, ends: Iterable[int]) -> Iterator[pa.Table]:
    """For each end, the rows up to it. They are sorted by the column, in at least one table."""
    rest = iter(tables)
    held = next(rest)
    for end in ends:
        while not len(held) or held[column][-1].as_py() < end:
            if (more := next(rest, None)) is None:
                break
            held = pa.concat_tables([held, more])
        at = int(np.searchsorted(held[column].to_numpy(), end))
        yield held[:at]
        held = held[at:]


class Buckets:
    """Rows that wait on disk under a number, to be read back once. No text is compared."""

    def __init__(self, file: IO[bytes], schema: pa.Schema) -> None:
        self._file, self._schema = file, schema
        # Where each bucket's rows lie in the file, in bytes.
        self._places: dict[int, list[tuple[int, int]]] = defaultdict(list)

    def add(self, table: pa.Table, numbers: NDArray[np.integer]) -> None:
        if not len(table):
            return
        order = numbers.argsort(kind="stable")
        [whole] = table.take(order).combine_chunks().to_batches()
        found = np.unique(numbers[order], return_index=True, return_counts=True)
        for number, start, size in zip(*(each.tolist() for each in found), strict=True):
            offset = self._file.seek(0, SEEK_END)
            length = self._file.write(whole.slice(start, size).serialize())
            self._places[number].append((offset, length))

    def take(self, number: int) -> pa.Table:
        """In the order in which they were added."""
        batches = []
        for offset, length in self._places.pop(number, []):
            self._file.seek(offset)
            batches.append(pa.ipc.read_record_batch(self._file.read(length), self._schema))
        return pa.Table.from_batches(batches, self._schema).combine_chunks()


@contextmanager
def open_buckets(scratch: Path, schema: pa.Schema) -> Iterator[Buckets]:
    """The file has no name, so a killed stage leaves nobody's text behind."""
    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=scratch) as file:
        yield Buckets(file, schema)
