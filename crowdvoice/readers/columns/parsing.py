"""Parses whole columns of ratings, dates, labels and flags, so no result depends on row order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.core.schema import DRAFT_SCHEMA, TIMESTAMP
from crowdvoice.core.text import MISSING
from crowdvoice.readers.cells import NO_TEXT, map_distinct, trimmed
from crowdvoice.readers.columns import values
from crowdvoice.readers.columns.dates import DAY_AND_MONTH, parse_date
from crowdvoice.readers.columns.meanings import words_of
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.spool import Spool

CELL_PARSERS = {
    "rating_max": lambda cell: max(values.parse_number(cell) or 0, 0) or None,
    "grade": values.parse_grade,
    "recommended": values.parse_flag,
    "verified": values.parse_flag,
    "helpful_votes": values.parse_votes,
    "language": values.parse_language,
}
TYPED_FIELDS = {"rating", "label", "posted_at", "collected_at", *CELL_PARSERS}
RATING = pa.struct([("value", pa.float64()), ("scale", pa.float64())])
# The share of a file's ratings that may lie outside the scale that they are taken to be on.
MAX_STRAYS = 0.05
# Ratings that go no higher may be out of 6 or 7, as well as 10.
HIGHEST_LIKERT = 7


@dataclass
class Parsed:
    """A column's values for every row of the file.

    Attributes:
        fields: what it gives. A rating may state its scale, and a label its grade.
        failed: whether each cell holds something that did not parse.
    """

    fields: dict[str, pa.ChunkedArray]
    failed: pa.ChunkedArray
    share_parsed: float
    first_failure: str | None
    note: str | None


def parse_column(field: str, column: str, spool: Spool, options: ReadOptions) -> Parsed:
    cells = pa.chunked_array(map(without_missing, spool.chunks(column)), pa.string())
    note = None
    if field in ("posted_at", "collected_at"):
        order = options.date_order or find_date_order(cells, f"{spool.name}: {column!r}")
        if order and not options.date_order:
            note = f"Dates in {column!r} are read with the {order} first"
        found = parse_dates(cells, order)
        fields = {field: found}
    elif field == "rating":
        found = map_distinct(cells, values.parse_rating, RATING)
        fields = {
            "rating": pc.struct_field(found, "value"),
            "rating_max": pc.struct_field(found, "scale"),
        }
    elif field == "label":
        found, fields = _parse_labels(cells)
    else:
        found = map_distinct(cells, CELL_PARSERS[field], DRAFT_SCHEMA.field(field).type)
        fields = {field: found}
    failed = pc.and_(pc.is_valid(cells), pc.is_null(found))
    failures, filled = cells.filter(failed), len(cells) - cells.null_count
    return Parsed(
        fields=fields,
        failed=failed,
        share_parsed=1 - len(failures) / max(filled, 1),
        first_failure=failures[0].as_py()[:40] if len(failures) else None,
        note=note,
    )


def unstated_scale(fields: dict[str, pa.ChunkedArray], column: str, file: str) -> float | None:
    """Of the ratings that state none: that of their header, of the others, or that they fit."""
    if known := values.scale_in_header(column):
        return known
    bare = fields["rating"].filter(pc.is_null(fields["rating_max"])).drop_null()
    stated = pc.unique(fields["rating_max"]).drop_null().to_pylist()
    if len(stated) == 1 and (pc.max(bare).as_py() or 0) <= stated[0]:
        return float(stated[0])
    if not len(bare):
        return None
    low, high = (bound.as_py() for bound in pc.min_max(bare).values())

    def fit(top: int) -> bool:
        strays = pc.sum(pc.or_(pc.less(bare, 0), pc.greater(bare, top))).as_py()
        return bool(strays <= MAX_STRAYS * len(bare))

    cure = "Say what they are out of with --rating-max"
    if "nps" in words_of(column) and fit(10):
        return 10
    if low < high <= 1:
        cure += ", or use --map label=COLUMN for labels"
    elif fit(5):
        return 5
    elif fit(10) and high > HIGHEST_LIKERT:
        return 10
    raise UserError(
        f"{file}: {column!r} has ratings from {low:g} to {high:g}, on an unknown scale. {cure}."
    )


def without_missing(cells: pa.Array) -> pa.Array:
    cells = trimmed(cells)
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), pa.array(MISSING)), NO_TEXT, cells)


def _parse_labels(cells: pa.ChunkedArray) -> tuple[pa.ChunkedArray, dict[str, pa.ChunkedArray]]:
    distinct = pc.unique(cells).drop_null()[:100].to_pylist()
    numbers = set(map(values.parse_number, distinct))
    # Among 0, 1 and 2, or 1 to 5, a 1 is no praise.
    meanings = {} if 2 in numbers else {1.0: 3, 0.0: 2 if -1 in numbers else 1, -1.0: 1}
    parse = partial(values.parse_polarity, numbers=meanings)
    grades = map_distinct(cells, parse, pa.int8())
    is_middling = pc.equal(grades, 2)
    fields = {"label": pc.if_else(is_middling, None, pc.equal(grades, 3)).cast(pa.int8())}
    # Two classes say nothing of the middle grade, so they give no grades.
    if pc.any(is_middling).as_py():
        fields["grade"] = grades
    return grades, fields


def find_date_order(cells: pa.ChunkedArray, where: str) -> str | None:
    """Which of day and month comes first in dates such as 01/02/2024; None if there are none."""
    distinct = pc.unique(cells)
    parts = pc.extract_regex(distinct, DAY_AND_MONTH)
    distinct, parts = distinct.filter(parts.is_valid()), parts.drop_null()
    first, second = (parts.field(name).cast(pa.int8()) for name in ("first", "second"))

    def example(where: pa.Array) -> str | None:
        return next((repr(cell.as_py()) for cell in distinct.filter(where)), None)

    def only_a_day(day: pa.Array, month: pa.Array) -> pa.Array:
        is_day = pc.and_(pc.greater(day, 12), pc.less_equal(day, 31))
        return pc.and_(is_day, pc.less_equal(month, 12))

    day_first, month_first = example(only_a_day(first, second)), example(only_a_day(second, first))
    either = pc.and_(pc.not_equal(first, second), pc.less(pc.max_element_wise(first, second), 13))
    # Nobody writes the month first between dots.
    unclear = example(pc.and_(either, pc.not_equal(parts.field("mark"), ".")))
    cure = "Say which comes first with --date-order day or --date-order month."
    if day_first and month_first:
        raise UserError(
            f"{where} has day first in {day_first}, month first in {month_first}. {cure}"
        )
    if unclear and not (day_first or month_first):
        raise UserError(f"{where} has dates such as {unclear}: day or month first? {cure}")
    return ("month" if month_first else "day") if len(parts) else None


def parse_dates(cells: pa.ChunkedArray, order: str | None) -> pa.ChunkedArray:
    """Each cell's moment, or null."""
    parse = partial(parse_date, day_first=order == "day")
    chunks = []
    for chunk in _slices(cells):
        moments = _parse_machine_dates(chunk)
        chunks.append(map_distinct(chunk, parse, TIMESTAMP) if moments is None else moments)
    return pa.chunked_array(chunks, TIMESTAMP)


def _slices(cells: pa.ChunkedArray, rows: int = 100_000) -> Iterator[pa.Array]:
    return (cells.slice(start, rows).combine_chunks() for start in range(0, len(cells), rows))


def _parse_machine_dates(cells: pa.Array) -> pa.Array | None:
    """All the cells at once, if all are Unix times or all are ISO 8601. Each may be distinct."""
    for digits, microseconds in (("8,9", 10**6), ("11,12", 10**3)):
        if pc.all(pc.match_substring_regex(cells, rf"^[1-9]\d{{{digits}}}$")).as_py():
            return pc.multiply(cells.cast(pa.int64()), microseconds).cast(TIMESTAMP)
    for kind in (pa.timestamp("us"), TIMESTAMP):
        # A failing cast is slow, so one cell is tried first.
        with suppress(pa.ArrowInvalid):
            cells.drop_null()[:1].cast(kind)
            return cells.cast(kind).cast(TIMESTAMP)
    return None
