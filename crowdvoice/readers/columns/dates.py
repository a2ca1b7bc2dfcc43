"""Parses a column of dates. A time with no zone is taken as UTC."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.core.schema import TIMESTAMP
from crowdvoice.readers.cells import map_distinct
from crowdvoice.readers.columns.values import plain

# English, then the other languages of Amazon's Western storefronts.
MONTH_NAMES = [
    "january jan januar janvier janv enero gennaio januari janeiro",
    "february feb februar février févr febrero febbraio februari fevereiro",
    "march mar märz mars marzo maart março",
    "april apr avril avr abril aprile",
    "may mai mayo maggio mei maio",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet juil julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dicembre dezembro",
]
MONTHS = {name: number for number, names in enumerate(MONTH_NAMES, 1) for name in names.split()}

MONTH = rf"\b(?P<month>{'|'.join(MONTHS)})\b\.?"
DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.)?"
YEAR = r"(?P<year>\d{4}|\d\d(?!:))(?!\d)"
# Written so that Arrow's regular expressions can read it too.
DAY_AND_MONTH = (
    r"(?:^|[^\d./-])(?P<first>\d{1,2})(?P<mark>[./-]) ?(?P<second>\d{1,2})[./-] ?"
    r"(?P<year>\d{4}|\d\d)\b"
)
DATE_FORMS = [
    re.compile(form)
    for form in (
        r"(?<!\d)(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d{1,2}) ?[-/.月] ?(?P<day>\d{1,2})(?!\d)",
        DAY_AND_MONTH,
        rf"(?<![\d:]){DAY}[ /-](?:de |of )?{MONTH},?[ /-](?:de )?{YEAR}",
        rf"{MONTH} {DAY}(?:, ?| ){YEAR}",
        r"^(?P<month>\d\d?) (?P<day>\d\d?), (?P<year>\d{4})$",  # McAuley's dumps
        r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:$|(?=t))",
        rf"{MONTH} (?P<year>\d{{4}})$",
        r"^(?P<year>\d{4})[-/年](?P<month>\d\d?)月?$",
    )
]
TIME = re.compile(
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?(?:utc|gmt)?"
    r"(?:(?P<sign>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?$)?"
)
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# The days from 1982 to 2064, as a spreadsheet counts them.
SPREADSHEET_DAYS = (30_000, 60_000)
# As seconds this is the year 5138, and as milliseconds 1973, so the unit follows from the size.
MAX_SECONDS = 10**11
MAX_DATE_CHARACTERS = 200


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


def parse_date(cell: str, day_first: bool) -> datetime | None:
    """The moment in a cell, which may be a sentence: "Reviewed in Canada on May 3, 2023"."""
    text = plain(cell[:MAX_DATE_CHARACTERS])
    with suppress(ValueError, OverflowError):
        for form in DATE_FORMS:
            if match := form.search(text):
                day = _day(match.groupdict(), day_first)
                return _at_time(day, text[match.end() :]).astimezone(UTC)
        return _from_number(float(text.replace(",", ".")))
    return None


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


def _day(parts: dict[str, str], day_first: bool) -> datetime:
    if "first" in parts:
        day, month = (parts["first"], parts["second"])[:: 1 if day_first else -1]
    else:
        day, month = parts.get("day", "1"), parts["month"]
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    return datetime(year, MONTHS.get(month) or int(month), int(day), tzinfo=UTC)


def _at_time(day: datetime, rest: str) -> datetime:
    time = TIME.search(rest)
    if time is None:
        return day
    hour = int(time["hour"])
    if time["half"] or "下午" in rest:
        hour = hour % 12 + (0 if time["half"] == "a" else 12)
    offset = timedelta(hours=int(time["zone_hours"] or 0), minutes=int(time["zone_minutes"] or 0))
    return day.replace(
        hour=hour,
        minute=int(time["minute"]),
        second=int(time["second"] or 0),
        microsecond=int((time["fraction"] or "").ljust(6, "0")[:6]),
        tzinfo=timezone(-offset if time["sign"] == "-" else offset),
    )


def _from_number(number: float) -> datetime | None:
    if SPREADSHEET_DAYS[0] < number < SPREADSHEET_DAYS[1]:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number <= 0:
        return UNIX_EPOCH  # a placeholder for "unknown"
    if not MAX_SECONDS / 1000 <= number < MAX_SECONDS * 10**9:
        return None
    while number >= MAX_SECONDS:
        number /= 1000
    return UNIX_EPOCH + timedelta(seconds=number)
