"""Finds a text table's delimiter and header from its first lines."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from crowdvoice.readers.columns.headers import HEADER_SEARCH_ROWS, find_header
from crowdvoice.readers.columns.layouts import find_layout

DELIMITERS = ",\t;|"
# In a file of one column, a comma is part of the review.
NO_DELIMITER = "\x1f"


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


def find_dialect(head: str, mapping: Mapping[str, str]) -> Dialect | None:
    """The delimiter and header row that give the most known column names; None if it is blank."""
    readings = [_try_delimiter(head, delimiter, mapping) for delimiter in DELIMITERS]
    if None in readings:
        return None
    return max(filter(None, readings), key=lambda reading: reading[0])[1]


def _try_delimiter(
    head: str, delimiter: str, mapping: Mapping[str, str]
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
    index, score = find_header(rows, mapping)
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
