"""Finds the date in a line such as "Rezension aus Deutschland vom 7. Juni 2018"."""

import re
from datetime import UTC, datetime

import dateparser  # type: ignore[import-untyped]

# Those of Amazon's storefronts. Naming them spares a search through two hundred.
LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "pl", "tr", "ar", "hi"]
MONTH = r"[^\s\d,]{3,}"
# The date is matched and not the sentence, whose wording changes.
SPELT_OUT = re.compile(
    rf"(\d{{1,2}})(?:\.|er|º|°)? (?:de )?({MONTH}),? (?:de )?(\d{{4}})"
    rf"|({MONTH}) (\d{{1,2}}), (\d{{4}})"
)
YEAR_FIRST = re.compile(r"(\d{4}) ?[年년/-] ?(\d{1,2}) ?[月월/-] ?(\d{1,2})")


def find_date(line: str) -> datetime | None:
    line = " ".join(line.split())
    if found := YEAR_FIRST.search(line):
        try:
            return datetime(int(found[1]), int(found[2]), int(found[3]), tzinfo=UTC)
        except ValueError:
            return None
    if found := SPELT_OUT.search(line):
        words = " ".join(filter(None, found.groups()))
        day = dateparser.parse(words, languages=LANGUAGES, settings={"STRICT_PARSING": True})
        return day.replace(tzinfo=UTC) if day else None
    return None
