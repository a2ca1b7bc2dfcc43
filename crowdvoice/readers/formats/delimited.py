"""Reads CSV and TSV.

Arrow parses the blocks that are well formed. It would let a stray quote swallow the rows after
it, so any other block goes through the csv module line by line, where a fault costs one row.
"""

import csv
import io
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.csv

from crowdvoice.core.errors import UserError
from crowdvoice.readers import limits
from crowdvoice.readers.cells import add_grid, grid
from crowdvoice.readers.columns.header_rows import HEADER_SEARCH_ROWS, NO_HEADER, find_header
from crowdvoice.readers.columns.headers import column_names
from crowdvoice.readers.columns.layouts import find_layout
from crowdvoice.readers.columns.profiles import MOST
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.sources import Source
from crowdvoice.readers.spool import Lines, Spool

DELIMITERS = ",\t;|"
# In a file of one column, a comma is part of the review.
NO_DELIMITER = "\x1f"
# Small enough that Python reuses its memory.
PIECE_CHARACTERS = 32_000
# How far a block is extended in the hope of ending it outside quotes.
MAX_EXTRA_LINES = 200


@dataclass(frozen=True)
class Dialect:
    header: list[str]
    above: list[str]
    first_line: int
    last_line: int
    delimiter: str
    quoted: bool
    # Whether a space follows each delimiter.
    spaced: bool


def read_delimited(source: Source, options: ReadOptions, spool: Spool, head: str) -> None:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FIELD_CHARACTERS))
    dialect = find_dialect(head, options)
    if dialect is None:
        return
    spool.check_width(len(dialect.header))
    spool.unit = "line"
    spool.name_columns(column_names(dialect.header), dialect.header, dialect.above)
    if dialect.first_line > 1:
        spool.notes.append(f"The header is on line {dialect.first_line}; what is above is not read")
    with source.text(options.encoding) as stream:
        _Body(lambda: source.read_line(stream), dialect, spool).read(stream)


def find_dialect(head: str, options: ReadOptions) -> Dialect | None:
    """The delimiter and header row that give the most known column names; None if it is blank."""
    readings = [_try_delimiter(head, delimiter, options) for delimiter in DELIMITERS]
    if None in readings:
        return None
    return max(filter(None, readings), key=lambda reading: reading[0])[1]


def _try_delimiter(
    head: str, delimiter: str, options: ReadOptions
) -> tuple[tuple[float, float], Dialect] | None:
    """The dialect and its merit: the header's score, then the share of rows as wide as it.

    A review's commas make a wide row too, but no two reviews have as many.
    """
    reader = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], [0]
    for row in islice(reader, HEADER_SEARCH_ROWS):
        rows.append(row)
        ends.append(reader.line_num)
    if not any(cell.strip() for row in rows for cell in row):
        return None
    index, score = find_header(rows, options)
    if index == NO_HEADER:
        return _without_header([row for row in rows if row], delimiter)
    header = rows[index]
    dialect = Dialect(
        header=header,
        above=rows[index - 1] if index else [],
        first_line=ends[index] + 1,
        last_line=ends[index + 1],
        delimiter=delimiter if len(header) > 1 else NO_DELIMITER,
        quoted=delimiter != "\t" or find_layout(header).quoted,
        spaced=head.split("\n")[ends[index]].count(delimiter + " ") >= len(header) - 1 > 0,
    )
    alike = sum(len(row) == len(header) > 1 for row in rows) / len(rows)
    return (score, alike), dialect


def _without_header(rows: list[list[str]], delimiter: str) -> tuple[tuple[float, float], Dialect]:
    """Rows of unlike widths are one column, whose commas are the reviews' own."""
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    is_table = (
        width > 1
        and count >= MOST * len(rows)
        and not all(x[:1] == " " for _, x, *_ in (y for y in rows if len(y) > 1))
    )
    header, own = ([""] * width, delimiter) if is_table else ([""], NO_DELIMITER)
    merit = (0.5, count / len(rows)) if is_table else (0, 0.01)
    return merit, Dialect(header, [], 0, 0, own, quoted=True, spaced=False)


class _FieldTooLongError(UserError):
    pass


class _Body:
    """Reads the rows below the header into the spool."""

    def __init__(self, read_line: Callable[[], str], dialect: Dialect, spool: Spool) -> None:
        self._read_line = read_line
        self._dialect = dialect
        self._spool = spool
        self._names = column_names(dialect.header)
        self._line = dialect.last_line + 1
        # A header may end in delimiters that its rows lack.
        named = (n for n, cell in enumerate(dialect.header, 1) if cell.strip())
        self._named = max(named, default=len(dialect.header))

    def read(self, stream: IO[str]) -> None:
        for _ in range(self._dialect.last_line):
            self._read_line()
        while block := self._next_block(stream):
            table, lines = self._parse_whole(block), self._row_lines(block)
            if table is not None and len(table) == len(lines):
                self._line += _count(block, "\n")
            else:
                numbered = [(self._line, row) for row in self._parse_by_line(block)]
                table = grid([row for _, row in numbered], self._names)
                lines = np.array([line for line, _ in numbered], np.int64)
            add_grid(self._spool, table, self._dialect.header, lines)

    def _row_lines(self, block: pa.Buffer) -> Lines:
        """Where the rows of a well-formed block start. Arrow passes over empty lines."""
        ends = _positions(block, "\n")
        starts = np.concatenate([[0], ends + 1])
        is_start = starts < np.append(ends, len(block))
        if self._dialect.quoted:
            is_start &= np.searchsorted(_positions(block, '"'), starts) % 2 == 0
        return self._line + np.flatnonzero(is_start)

    def _next_block(self, stream: IO[str]) -> pa.Buffer:
        block, quotes = pa.BufferOutputStream(), 0

        def append(text: str) -> bool:
            nonlocal quotes
            piece = text.encode()
            block.write(piece)
            quotes += _count(piece, '"')
            return bool(piece)

        while append(stream.read(min(PIECE_CHARACTERS, limits.BATCH_BYTES))):
            if block.tell() >= limits.BATCH_BYTES:
                break
        for _ in range(MAX_EXTRA_LINES):
            if not append(self._read_line()) or quotes % 2 == 0:
                break
        return block.getvalue()

    def _parse_whole(self, block: pa.Buffer) -> pa.Table | None:
        dialect = self._dialect
        if dialect.spaced or (dialect.quoted and not _is_well_quoted(block, dialect.delimiter)):
            return None
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(
                    column_names=self._names, block_size=len(block) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    quote_char=dialect.quoted and '"',
                    newlines_in_values=True,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(self._names, pa.string()), check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None

    def _parse_by_line(self, block: pa.Buffer) -> Iterator[list[str]]:
        waiting = deque(io.StringIO(str(block, "utf-8")))
        taken: list[str] = []

        def take() -> str:
            # The block's last row may run on into the file.
            taken.append(waiting.popleft() if waiting else self._read_line())
            return taken[-1]

        while waiting:
            taken.clear()
            try:
                row = self._parse_row(iter(take, ""))
            except _FieldTooLongError:
                # A stray quote with none after it runs into the field limit.
                if not self._are_rows(taken):
                    raise
                row = None
            if not self._is_cut_short(taken) and (
                row is None or self._has_swallowed_rows(row, taken)
            ):
                waiting.extendleft(line for line in reversed(taken[1:]) if line)
                del taken[1:]
                row = self._parse_misquoted(taken[0])
            yield from self._accept(row, "".join(taken))
            self._line += len(taken)

    def _parse_row(self, lines: Iterator[str], escape: str | None = None) -> list[str] | None:
        reader = csv.reader(
            lines,
            delimiter=self._dialect.delimiter,
            quoting=csv.QUOTE_MINIMAL if self._dialect.quoted else csv.QUOTE_NONE,
            skipinitialspace=self._dialect.spaced,
            escapechar=escape,
            strict=True,
        )
        try:
            return next(reader)
        except csv.Error as error:
            if "field limit" not in str(error):
                return None
        raise _FieldTooLongError(
            f"{self._spool.name}, line {self._line:,}: a field is over the limit of "
            f"{limits.MAX_FIELD_CHARACTERS:,} characters, or its quote is never closed. "
            "Mend or remove that row."
        )

    def _is_cut_short(self, lines: list[str]) -> bool:
        """Whether the file ends in the middle of a line, and of this row's quoted field."""
        *own, after = lines
        return bool(own) and not (after or own[-1].endswith("\n") or self._are_rows(own))

    def _has_swallowed_rows(self, row: list[str], lines: list[str]) -> bool:
        """Whether two stray quotes have made one row of lines that are rows themselves."""
        is_suspect = self._dialect.delimiter == "\t" or len(row) != len(self._names)
        return is_suspect and self._are_rows(lines)

    def _are_rows(self, lines: list[str]) -> bool:
        gaps = max(len(self._names) - 1, 1)
        counts = (line.count(self._dialect.delimiter) for line in lines if line.strip())
        return len(lines) > 1 and all(count >= gaps for count in counts)

    def _parse_misquoted(self, line: str) -> list[str] | None:
        """One line whose quotes are escaped with backslashes, or are just part of its text."""
        escaped = self._parse_row(iter([line]), "\\") if '\\"' in line else None
        row = escaped or line.removesuffix("\n").split(self._dialect.delimiter)
        return row if len(row) == len(self._names) else None

    def _accept(self, row: list[str] | None, content: str) -> Iterator[list[str]]:
        width = len(self._names)
        if row is None:
            reason = "unbalanced quotes"
        elif not any(cell.strip() for cell in row):
            return
        elif len(row) < self._named:
            reason = "too few fields"
        elif any(cell.strip() for cell in row[width:]):
            reason = "too many fields"
        else:
            yield row[:width] + [""] * (width - len(row))
            return
        self._spool.reject(self._line, reason, content.removesuffix("\n"))


def _count(block: pa.Buffer | bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


def _positions(block: pa.Buffer, character: str) -> npt.NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(block, np.uint8) == ord(character))


def _is_well_quoted(block: pa.Buffer, delimiter: str) -> bool:
    """Whether each quote opens a field, closes one, or is doubled inside one."""
    quotes = _positions(block, '"')
    if len(quotes) % 2:
        return False
    # A tab between quotes is more often a sign of a file written with no quoting.
    if delimiter == "\t" and (np.searchsorted(quotes, _positions(block, "\t")) % 2).any():
        return False
    outside = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
    neighbours = np.frombuffer(block, np.uint8)[outside[(outside >= 0) & (outside < len(block))]]
    return bool(np.isin(neighbours, list(f'"\n{delimiter}'.encode())).all())
