"""What a column's values look like, judged from a sample."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from crowdvoice.core.language import HAN
from crowdvoice.core.text import MISSING
from crowdvoice.readers.columns.dates import parse_date
from crowdvoice.readers.columns.values import (
    GRADES,
    Rating,
    parse_flag,
    parse_number,
    parse_rating,
    plain,
)
from crowdvoice.readers.spool import Spool

SAMPLE_ROWS, JUDGED_CHARACTERS, LONGEST_DATE = 500, 300, 80
# A column is of a kind if this share of its cells are. Many true reviews are a word or two.
MOST, LEAST_PROSE = 0.8, 0.4
# A shop's answers start alike. It takes this many to tell.
STOCK_OPENINGS, LEAST_ANSWERS = 0.4, 20

_UNSPACED = re.compile(f"[{HAN}\u3040-\u30ff\u0e00-\u0e7f]")
_MACHINE_MADE = re.compile(r"\w+://\S*|[\[{].*[\]}]|\S+@\S+", re.DOTALL)
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True)
class Profile:
    """`cells` are the same rows in every column of a file, and "" where nothing is given."""

    cells: list[str]

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def example(self) -> str:
        return self.values[0][:60] if self.values else ""

    @property
    def filled(self) -> float:
        return len(self.values) / max(len(self.cells), 1)

    @cached_property
    def length(self) -> float:
        return fmean(map(len, self.values or [""]))

    @cached_property
    def variety(self) -> float:
        """The share of its values that no other row has."""
        counts = Counter(self.values)
        return self.share(lambda value: counts[value] == 1)

    @cached_property
    def numbers(self) -> list[float]:
        """Empty unless most values are numbers or ratings."""
        found = [rating.value for value in self.values if (rating := _short_rating(value))]
        return found if len(found) >= MOST * len(self.values) else []

    @cached_property
    def has_words(self) -> bool:
        """Of people's own: no figures, verdicts, dates, links or lists."""
        is_coded = self.numbers or self.are_flags or self.are_verdicts or self.are_dates
        return not is_coded and self.share(_is_written) >= LEAST_PROSE

    @cached_property
    def is_prose(self) -> bool:
        return self.share(is_sentence) >= LEAST_PROSE and self.has_words and self.is_varied

    @cached_property
    def is_varied(self) -> bool:
        """Unlike a closed question's answers. An export may hold each review a few times."""
        count, distinct = len(self.values), len(set(self.values))
        return distinct >= min(0.3 * count, 30) and (distinct > 1 or count < 3)

    @cached_property
    def is_stock(self) -> bool:
        openings = Counter(value[:8] for value in self.values)
        commonest = max(openings.values(), default=0)
        return len(self.values) >= LEAST_ANSWERS and commonest >= STOCK_OPENINGS * len(self.values)

    @cached_property
    def are_flags(self) -> bool:
        return self.share(lambda value: parse_flag(value) is not None) >= MOST

    @cached_property
    def are_verdicts(self) -> bool:
        return self.share(is_verdict) >= MOST

    @cached_property
    def are_dates(self) -> bool:
        """Written out. Only its name can tell that a number is a date."""
        return self.share(is_written_date) >= MOST

    def share(self, holds: Callable[[str], object]) -> float:
        return fmean(bool(holds(value)) for value in self.values) if self.values else 0

    def purity(self, other: "Profile") -> float:
        """The share of rows that have the other column's commonest value among their own kind."""
        pairs = Counter(pair for pair in zip(self.cells, other.cells, strict=True) if all(pair))
        commonest: dict[str, int] = {}
        for (own, _), count in pairs.items():
            commonest[own] = max(commonest.get(own, 0), count)
        return sum(commonest.values()) / max(pairs.total(), 1)


class Profiles(dict[str, Profile]):
    """By column. Each is made when it is first asked for."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._rows = np.linspace(0, spool.rows - 1, min(SAMPLE_ROWS, spool.rows), dtype=int)

    def __missing__(self, column: str) -> Profile:
        cells = (
            (x or "").strip()[:JUDGED_CHARACTERS] for x in self._spool.take(column, self._rows)
        )
        self[column] = Profile(["" if cell.lower() in MISSING else cell for cell in cells])
        return self[column]


def is_verdict(value: str) -> bool:
    """Such as "good" or "negative". A letter or a flag may mean anything."""
    return (
        len(value) < 12
        and plain(value) in GRADES
        and plain(value) not in ("n", "p", "true", "false")
    )


def is_written_date(value: str) -> bool:
    if len(value) > LONGEST_DATE or parse_number(value) is not None or value.isdigit():
        return False
    return not _MACHINE_MADE.fullmatch(value) and any(parse_date(value, x) for x in (True, False))


def _short_rating(value: str) -> Rating | None:
    """A survey's "4 - Good" is a rating, and a review that starts with a number is not."""
    return parse_rating(value) if len(value) <= 30 else None


def _is_written(value: str) -> bool:
    return bool(_LETTER.search(value)) and "\0" not in value and not _MACHINE_MADE.fullmatch(value)


def is_sentence(value: str) -> bool:
    """Unlike a name, it ends as a sentence does, or has several words that are not capitalised."""
    words = value.split()
    if len(_UNSPACED.findall(value)) >= 5 or value.endswith(tuple(".!?。！？")):
        return True
    return (
        len(words) >= 3
        and sum(word[0].isalpha() and not word.istitle() for word in words) >= len(words) / 2
    )
