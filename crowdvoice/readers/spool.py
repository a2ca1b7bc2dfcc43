"""Holds a file's cells on disk, so that a column can be judged whole before any row is used."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.core.progress import track
from crowdvoice.readers import limits
from crowdvoice.readers.sources import check_expansion

# Over too soon to need a progress bar.
FEW_BATCHES = 10
CELLS = pa.schema([("cells", pa.string())])
Lines = npt.NDArray[np.int64]


@dataclass(frozen=True)
class Rejected:
    """A row that could not be parsed, as the file has it."""

    line: int
    reason: str
    content: str


class Spool:
    """What a format reader fills: batches of text cells, whose columns may differ, and rejects.

    `file_bytes` is the size of the file on disk, if there is one.
    """

    def __init__(self, name: str, scratch: IO[bytes], file_bytes: int | None) -> None:
        self.name = name
        self.rows = 0
        self.rejected: list[Rejected] = []
        self.notes: list[str] = []
        # The columns whose cells were lists before they became text.
        self.lists: set[str] = set()
        # For each column, what the header's other rows have.
        self.labels: dict[str, list[str]] = {}
        self.has_header = True
        self.unit = "row"
        self._lines: list[Lines] = []
        self._file_bytes, self._bytes = file_bytes, 0
        self._scratch = scratch
        self._lengths: list[int] = []
        self._dropped: dict[int, int] = {}
        # For each column, the offset and size of its cells in each batch that has it.
        self._places: dict[str, dict[int, tuple[int, int]]] = {}

    @property
    def columns(self) -> list[str]:
        return list(self._places)

    def name_columns(self, names: list[str], header: list[str], above: list[str]) -> None:
        """Of a sheet. Its header is all blank if it has none."""
        self.labels = {name: [x] for name, x in zip(names, above, strict=False) if x.strip()}
        self.has_header = any(header)
        if not self.has_header:
            self.notes.append("It has no header, so its columns are numbered")

    def add(self, batch: pa.Table, lines: Lines | None = None) -> None:
        """`lines` are where its rows start in the file. Without them, rows count from 1."""
        self.check_width(len(self._places.keys() | batch.column_names))
        if not len(batch):
            return
        for name, column in zip(batch.column_names, batch.columns, strict=True):
            cells = column.combine_chunks()
            self._check_lengths(name, cells)
            block = pa.record_batch([cells], schema=CELLS).serialize()
            place = (self._scratch.tell(), self._scratch.write(block))
            self._places.setdefault(name, {})[len(self._lengths)] = place
            sizes = pc.binary_length(cells)
            # `extra` repeats a column's name in each row.
            self._bytes += (pc.sum(sizes).as_py() or 0) + len(name) * (
                pc.sum(pc.greater(sizes, 0)).as_py() or 0
            )
        self.check_size(self._bytes)
        self._lines.append(np.arange(len(batch)) + self.rows + 1 if lines is None else lines)
        self._lengths.append(len(batch))
        self.rows += len(batch)

    def lines(self) -> Lines:
        return np.concatenate([np.empty(0, np.int64), *self._lines])[sum(self._dropped.values()) :][
            : self.rows
        ]

    def check_size(self, unpacked_bytes: int) -> None:
        if self._file_bytes is not None:
            check_expansion(self.name, self._file_bytes, unpacked_bytes)

    def last_row(self) -> dict[str, str]:
        if not self.rows:
            return {}
        return {x: self.take(x, np.array([self.rows - 1]))[0] or "" for x in self._places}

    def drop_last_row(self) -> None:
        self._lengths[-1] -= 1
        self.rows -= 1

    def drop_first_rows(self, count: int) -> None:
        self.rows -= count
        for number, length in enumerate(self._lengths):
            self._dropped[number] = dropped = min(count, length)
            self._lengths[number], count = length - dropped, count - dropped

    def reject(self, line: int, reason: str, content: str) -> None:
        self.rejected.append(Rejected(line, reason, content))
        if len(self.rejected) > limits.MAX_REJECTED_ROWS:
            raise self.unreadable(f"over {limits.MAX_REJECTED_ROWS:,} rows")

    def unreadable(self, how_many: str) -> UserError:
        first = self.rejected[0]
        return UserError(
            f"{self.name} has {how_many} that cannot be read, the first on line {first.line} "
            f"({first.reason}). Mend the file, or export it again."
        )

    def check_width(self, columns: int) -> None:
        if columns > limits.MAX_COLUMNS:
            raise UserError(
                f"{self.name} has over {limits.MAX_COLUMNS:,} columns, which is the limit. "
                "Give it one review to a row, and only the columns you need."
            )

    def chunks(self, column: str) -> Iterator[pa.Array]:
        return (self._read(column, number) for number in range(len(self._lengths)))

    def column(self, column: str) -> pa.ChunkedArray:
        return pa.chunked_array(self.chunks(column), pa.string())

    def take(self, column: str, rows: Lines) -> list[str | None]:
        """The cells of these rows, which are in order. It holds one batch at a time."""
        starts, cells = np.cumsum([0, *self._lengths]), []
        for number, own in enumerate(np.split(rows, rows.searchsorted(starts[1:-1]))):
            if len(own):
                cells += self._read(column, number).take(own - starts[number]).to_pylist()
        return cells

    def batches(self) -> Iterator[pa.Table]:
        """The batches again, each with every column."""
        numbers = range(len(self._lengths))
        for number in track(numbers, self.name) if len(numbers) > FEW_BATCHES else numbers:
            if self._lengths[number]:
                yield pa.table({column: self._read(column, number) for column in self._places})

    def _read(self, column: str, number: int) -> pa.Array:
        if number not in self._places[column]:
            return pa.nulls(self._lengths[number], pa.string())
        offset, size = self._places[column][number]
        self._scratch.seek(offset)
        block = pa.ipc.read_record_batch(pa.py_buffer(self._scratch.read(size)), CELLS)
        return block[0].slice(self._dropped.get(number, 0), self._lengths[number])

    def _check_lengths(self, column: str, cells: pa.Array) -> None:
        if (pc.max(pc.binary_length(cells)).as_py() or 0) <= limits.MAX_FIELD_CHARACTERS:
            return
        row = pc.index(pc.greater(pc.utf8_length(cells), limits.MAX_FIELD_CHARACTERS), True).as_py()
        if row >= 0:
            raise UserError(
                f"{self.name}, row {self.rows + row + 1:,}: {column!r} is over the limit of "
                f"{limits.MAX_FIELD_CHARACTERS:,} characters. Shorten or remove that row."
            )
