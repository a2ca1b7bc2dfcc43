"""Finds the column or columns that hold the review itself, and joins them."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.core.messages import listed
from crowdvoice.core.text import MISSING, normalise
from crowdvoice.readers.cells import EMPTY, NO_TEXT, trimmed
from crowdvoice.readers.columns.header_rows import is_question
from crowdvoice.readers.columns.headers import TEXT_NAMES, candidates, key
from crowdvoice.readers.columns.meanings import Meaning, says, says_only, words_of
from crowdvoice.readers.columns.profiles import MOST, Profiles
from crowdvoice.readers.spool import Spool

# With no header, fewer rows than this cannot show what each column is.
LEAST_ROWS_TO_TELL = 5
# Beside a text, a column that is this short, and this much shorter, is its title.
LONGEST_TITLE, TITLE_RATIO = 70, 2
NOT_THE_REVIEW = (
    Meaning.REPLY | Meaning.DERIVED | Meaning.TITLE | Meaning.NAME | Meaning.DATE | Meaning.ID
)
# What people and sites write where a part has nothing to say.
_NO = "no|none|nothing|nil|nope|nada|rien|ras|nichts|keine|niente|нет|没有|暂无|特になし|なし|없음"
_OF_WHAT = "negatives?|positives?|cons|pros|comments?|complaints?|at all|really|so far|yet|to say"
NOTHING = (
    rf"(?i)^[\pP\s]*(?:(?:{_NO}|{'|'.join(map(re.escape, MISSING))})(?: (?:{_OF_WHAT}))*"
    r"|there are no comments available for this review)?[\pP\s]*$"
)


@dataclass(frozen=True)
class TextColumns:
    """Among the `free` columns of a spool. `is_personal` tells those that may not be stored."""

    spool: Spool
    profiles: Profiles
    free: list[str]
    is_personal: Callable[[str], bool]

    def find(self) -> tuple[list[str], str | None]:
        """The text's columns in the file's order, and a title that only its values show."""
        parts = list(filter(self._is_part, self.free))
        described = self._described()
        named = self._named(described)
        if any(self.profiles[column].is_varied for column in (*described, *parts)):
            # Such as a column of remarks that all say "checked".
            described = [column for column in described if self.profiles[column].is_varied]
        rivals = named or described or ([] if parts else self._unnamed())
        rivals = self._distinct([column for column in rivals if column not in parts])
        longest = sorted(rivals, key=lambda column: -self.profiles[column].length)
        wordy = [column for column in self.free if self.profiles[column].has_words]
        wordy.sort(key=lambda column: -self.profiles[column].length)
        titles = [column for column in longest[1:] if self._is_title_of(column, longest[0])]
        if (
            not self.spool.has_header
            and len(self.free) > 1
            and self.spool.rows < LEAST_ROWS_TO_TELL
        ):
            raise self._doubt("has no header, and too few rows to tell its columns", wordy[:1])
        if len(rivals) - len(titles) > 1:
            likely = [column for column in rivals if column not in titles]
            raise self._doubt("has several columns that could be the review text", likely)
        if not rivals and not parts:
            raise self._doubt("has no column known to be the review text", wordy[:3])
        if not parts and (summary := self._longer_summary(longest[0])):
            return [summary], longest[0]
        is_plain = titles and (not self.spool.has_header or says(titles[0], Meaning.REVIEW))
        has_title = any(says(column, Meaning.TITLE) for column in self.spool.columns)
        texts = [column for column in self.free if column in (*longest[:1], *parts)]
        return texts, titles[0] if is_plain and not has_title else None

    def _named(self, described: list[str]) -> list[str]:
        """Those whose whole name is known. Their values may still show that they are no text."""
        named = candidates("text", self.free)
        sure = [column for column in named if key(column) in TEXT_NAMES]
        if worded := [column for column in sure if self.profiles[column].has_words]:
            # Beside a review's text, a comment is someone's answer to it.
            has_own = any("review" in key(x) and says(x, Meaning.TEXT) for x in worded)
            return [x for x in worded if not (has_own and key(x).startswith("comment"))]
        others = [column for column in named if self.profiles[column].has_words]
        if others and says(others[0], Meaning.REVIEW) and self.profiles[others[0]].is_prose:
            return others
        if described:
            return []
        is_beaten = any(self.profiles[x].is_prose for x in self.free if x not in named)
        if sure and not (is_beaten and self.profiles[sure[0]].values and self._unnamed()):
            return sure
        # A product's description is the same in all its rows.
        return [x for x in others if self.profiles[x].is_varied or not self._unnamed()] or [
            x for x in named if not (self.profiles[x].numbers or is_beaten)
        ]

    def _described(self) -> list[str]:
        """Those with a word such as "review" or "text" in their names."""
        wanted = Meaning.REVIEW | Meaning.TEXT
        loose = [x for x in self.free if says(x, wanted) and not says(x, NOT_THE_REVIEW)]
        plain = [x for x in loose if says_only(x, wanted) and self.profiles[x].has_words]
        if any(self.profiles[column].is_prose for column in plain):
            return plain
        # "reviewer_location" says no review, and "review_location" has no prose.
        return [x for x in loose if self.profiles[x].is_prose and not self.is_personal(x)] or plain

    def _unnamed(self) -> list[str]:
        if len(self.spool.columns) == 1:
            return [column for column in self.free if self.profiles[column].has_words]
        unfit = NOT_THE_REVIEW | Meaning.DETAIL | Meaning.ITEM
        prose = [x for x in self.free if not says(x, unfit) and self.profiles[x].is_prose]
        prose = [column for column in prose if not self.is_personal(column)]
        return [column for column in prose if not self.profiles[column].is_stock] or prose

    def _is_part(self, column: str) -> bool:
        """Pros or cons, or a survey's open question."""
        if says_only(column, Meaning.PART, Meaning.TEXT | Meaning.PERSON):
            return self.profiles[column].has_words and self.profiles[column].is_varied
        labels = column, *self.spool.labels.get(column, [])
        is_asked = any(map(is_question, labels)) or (
            says(column, Meaning.PART) and not says(column, NOT_THE_REVIEW | Meaning.DETAIL)
        )
        return is_asked and self.profiles[column].is_prose and not self.is_personal(column)

    def _distinct(self, rivals: list[str]) -> list[str]:
        """Of those that say the same, as a text and its HTML do, only the original."""
        kept: list[str] = []
        for column in sorted(rivals, key=lambda each: "original" not in words_of(each)):
            if not any(self._say_the_same(column, other) for other in kept):
                kept.append(column)
        return kept

    def _say_the_same(self, *columns: str) -> bool:
        pairs = list(zip(*(self.profiles[column].cells for column in columns), strict=True))
        same = sum(normalise(one)[:40] == normalise(other)[:40] for one, other in pairs)
        return same >= MOST * len(pairs)

    def _is_title_of(self, column: str, text: str) -> bool:
        longest = min(LONGEST_TITLE, self.profiles[text].length / TITLE_RATIO)
        return self.profiles[column].length <= longest and not says(column, Meaning.TEXT)

    def _longer_summary(self, text: str) -> str | None:
        """Some shops call the title a review, and the review its summary."""
        for column in self.free if self.spool.rows >= LEAST_ROWS_TO_TELL else ():
            is_summary = key(column) == "summary" and self.profiles[column].is_prose
            if is_summary and self._is_title_of(text, column):
                return column
        return None

    def _doubt(self, problem: str, likely: Sequence[str]) -> UserError:
        if not likely:
            return UserError(
                f"{self.spool.name} {problem}. Its columns are {listed([*map(repr, self.free)])}, "
                "and none holds sentences. Check that it is a file of reviews, or name the right "
                "one with --map text=COLUMN."
            )
        shown = ", ".join(f"{x!r} (such as {self.profiles[x].example!r})" for x in likely)
        flags = [map_flag("text", column) for column in likely]
        both = f" To read them as one text, add {' '.join(flags)}" if len(flags) > 1 else ""
        return UserError(
            f"{self.spool.name} {problem}. The likeliest: {shown}. "
            f"To read the first, add {flags[0]} to the command.{both}"
        )


def could_be_reviews(header: Sequence[str]) -> bool:
    """Whether the words of some name say so, as for a sheet among others."""
    wanted = Meaning.REVIEW | Meaning.TEXT | Meaning.PART
    return any(says_only(name, wanted, Meaning.PERSON) for name in header)


def map_flag(field: str, column: str) -> str:
    """As it can be pasted into a shell."""
    return f"--map {shlex.quote(f'{field}={column}')}"


def joined(parts: Sequence[pa.Array]) -> pa.Array:
    """A paragraph for each part that says something. One column alone stays as it was written."""
    if len(parts) == 1:
        return pc.fill_null(parts[0], EMPTY)
    said = [pc.if_else(pc.match_substring_regex(x, NOTHING), NO_TEXT, trimmed(x)) for x in parts]
    ended = [pc.binary_join_element_wise(each, "\n\n", "") for each in said]
    return pc.utf8_rtrim(pc.binary_join_element_wise(*ended, "", null_handling="replace"), "\n")
