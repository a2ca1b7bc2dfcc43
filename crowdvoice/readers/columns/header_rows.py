"""Finds the row that names the columns, or that there is none, and a survey's further ones."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from crowdvoice.readers.columns.headers import KNOWN_KEYS, key, names_text
from crowdvoice.readers.columns.profiles import is_written_date
from crowdvoice.readers.columns.values import parse_number
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.spool import Spool

HEADER_SEARCH_ROWS = 30
NO_HEADER = -1
MOST_FURTHER_ROWS = 2
# A cell with more words than this is no column's name, unless it asks something.
MOST_WORDS = 4

# A colon also ends a mere label, such as "Material Type:".
_ASKS = re.compile(
    r"(?i)(.*[?？]|(\S+\s+){3}.*:|.{8,}：)\W*$|.*[?？] "
    r"|(please|tell|what|why|how|which|describe|any|q\d+)\b|请"
)
_KIND_OF_ANSWER = re.compile(
    r'(?i)\{"ImportId".*|(open-ended )?response|other \(please specify\)'
    r"|réponse( ouverte)?|(offene )?antwort|respuesta( abierta)?"
)
_UNITS = {"", *"-–%$€£¥#"}

Rows = Sequence[Sequence[str]]


def find_header(rows: Rows, options: ReadOptions) -> tuple[int, float]:
    """The index of the row most like a header, and a score to compare with other readings.

    Naming the text counts most, then known names; one alone may be a review's word. Among equals,
    a header is as wide as the rows and a title is not.
    """
    known = KNOWN_KEYS | {key(column) for column in options.mapped_columns()}
    filled = [[cell[:200] for cell in row if cell.strip()] for row in rows[:HEADER_SEARCH_ROWS]]
    usual_width = Counter(len(cells) for cells in filled if cells).most_common(1)[0][0]

    def score(cells: list[str]) -> float:
        if not cells:
            return -1
        names = len(known.intersection(map(key, cells))) + names_text(cells, options.texts)
        return (names if names > 1 else 0) + (0.5 if len(cells) >= usual_width > 1 else 0)

    scores = list(map(score, filled))
    index = scores.index(max(scores))
    if index and any(map(_KIND_OF_ANSWER.fullmatch, filled[index])):
        # A survey has its questions above, and there nothing but gaps beside them.
        index -= len(filled[index - 1]) > len(filled[index]) or not rows[index][0].strip()
    is_data = max(scores) < 1 and _is_data(rows[index], rows[index + 1 :])
    return NO_HEADER if is_data else index, max(scores)


def take_further_header_rows(spool: Spool) -> None:
    """Moves them from the spool's rows to its `labels`."""
    head = np.arange(min(spool.rows, HEADER_SEARCH_ROWS))
    columns = {name: [x or "" for x in spool.take(name, head)] for name in spool.columns}
    count = 0
    while count < min(MOST_FURTHER_ROWS, len(head) - 1) and _are_labels(columns, count):
        count += 1
    for name, cells in columns.items() if count else ():
        spool.labels.setdefault(name, []).extend(filter(None, cells[:count]))
    if count:
        spool.drop_first_rows(count)
        spool.notes.append(f"The header has {count + 1} rows")


def is_question(label: str) -> bool:
    return _ASKS.match(label) is not None


def _are_labels(columns: dict[str, list[str]], at: int) -> bool:
    cells = {name: own[at].strip() for name, own in columns.items()}
    has_figures_below = any(_is_figure(own[-1]) for own in columns.values())
    if any(map(_is_figure, cells.values())) or not has_figures_below:
        return False
    repeats = sum(key(cell) == key(name) for name, cell in cells.items() if cell)
    are_units = all(cell in _UNITS for cell in cells.values())
    return are_units or repeats > 1 or any(map(_KIND_OF_ANSWER.fullmatch, cells.values()))


def _is_data(first: Sequence[str], below: Rows) -> bool:
    """Whether it is like the rows below it, with a figure where they have one, or a sentence."""
    cells, alike = (
        [cell.strip() for cell in first],
        [row for row in below if len(row) == len(first)],
    )
    # pandas numbers the columns that have no names.
    if [cell for cell in cells if cell] == [str(n) for n in range(sum(map(bool, cells)))]:
        return False
    has_figures = [
        np.mean([_is_figure(row[at]) for row in alike] or [False]) > 0.5 for at in range(len(cells))
    ]
    tops = [cell for cell, has in zip(cells, has_figures, strict=True) if has and cell]
    if tops:
        return all(map(_is_figure, tops))
    return any(_is_said(cell) for cell in cells)


def _is_said(cell: str) -> bool:
    is_long = len(cell.split()) > MOST_WORDS or cell.endswith(tuple(".!。！")) or "，" in cell
    return is_long and not is_question(cell)


def _is_figure(cell: str) -> bool:
    return parse_number(cell) is not None or cell.isdigit() or is_written_date(cell.strip())
