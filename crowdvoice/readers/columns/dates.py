"""Finds the date in a cell of a file, or in a line of a page. A time with no zone is UTC."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from crowdvoice.readers.columns.values import plain

# In the languages of Amazon's storefronts.
MONTH_NAMES = [
    "january jan januar janvier janv enero gennaio januari janeiro stycznia ocak يناير जनवरी",
    "february feb februar février févr febrero febbraio februari fevereiro lutego şubat فبراير "
    "फ़रवरी फरवरी",
    "march mar märz mars marzo maart março marca mart مارس मार्च",
    "april apr avril avr abril aprile kwietnia nisan أبريل अप्रैल",
    "may mai mayo maggio mei maio maj maja mayıs مايو मई",
    "june jun juni juin junio giugno junho czerwca haziran يونيو يونيه जून",
    "july jul juli juillet juil julio luglio julho lipca temmuz يوليو يوليه जुलाई",
    "august aug août agosto augustus augusti sierpnia ağustos أغسطس अगस्त",
    "september sep sept septembre septiembre settembre setembro września eylül سبتمبر सितंबर सितम्बर",
    "october oct oktober okt octobre octubre ottobre outubro października ekim أكتوبر अक्तूबर अक्टूबर",
    "november nov novembre noviembre novembro listopada kasım نوفمبر नवंबर नवम्बर",
    "december dec dezember dez décembre déc diciembre dicembre dezembro grudnia aralık ديسمبر "
    "दिसंबर दिसम्बर",
]
# People leave out the accents too.
MONTHS = {
    spelling: n
    for n, names in enumerate(MONTH_NAMES, 1)
    for name in plain(names).split()
    for spelling in (name, re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name)))
}

# A Hindi name may end in a vowel sign, after which \b does not match.
MONTH = rf"\b(?P<month>{'|'.join(MONTHS)})(?!\w)\.?"
DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|o|°|\.)?"
YEAR = r"(?P<year>\d{4}|\d\d(?!:))(?!\d)"
# Written so that Arrow's regular expressions can read it too.
DAY_AND_MONTH = (
    r"(?:^|[^\d./-])(?P<first>\d{1,2})(?P<mark>[./-]) ?(?P<second>\d{1,2})[./-] ?"
    r"(?P<year>\d{4}|\d\d)\b"
)
DATE_FORMS = [
    re.compile(form)
    for form in (
        r"(?<!\d)(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d{1,2}) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        DAY_AND_MONTH,
        rf"(?<![\d:]){DAY}[ /-](?:de |of )?{MONTH},?[ /-](?:de )?{YEAR}",
        rf"{MONTH} {DAY}(?:, ?| ){YEAR}",
        # As Twitter and Goodreads write it: "Thu Mar 14 10:05:00 +0000 2024".
        rf"{MONTH} {DAY}(?= [\d:]{{8}} (?:[-+]\d{{4}} |utc )?(?P<year>\d{{4}})$)",
        r"^(?P<month>\d\d?) (?P<day>\d\d?), (?P<year>\d{4})$",  # McAuley's dumps
        r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:$|(?=t))",
        rf"{MONTH} (?P<year>\d{{4}})$",
        r"^(?P<year>\d{4})[-/年](?P<month>\d\d?)月?$",
    )
]
TIME = re.compile(
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?(?:utc|gmt)?"
    r"(?:(?P<sign>[-+])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?(?: \d{4})?$)?"
)
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# The days from 1982 to 2064, as a spreadsheet counts them.
SPREADSHEET_DAYS = (30_000, 60_000)
# As seconds this is the year 5138, and as milliseconds 1973, so the unit follows from the size.
MAX_SECONDS = 10**11
MAX_DATE_CHARACTERS = 200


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


def find_date(line: str) -> datetime | None:
    """The day that a line states in full. Nothing is guessed: "01/02/2024" and "May 2024" fail."""
    text = plain(line)
    with suppress(ValueError):
        for form in DATE_FORMS:
            if "day" in form.groupindex and (match := form.search(text)):
                return _day(match.groupdict(), day_first=False)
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
