"""Cuts reviews wherever an opinion could end, in any language. A method joins the pieces again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from crowdvoice.core.text import MARKUP, MISSING
from crowdvoice.core.titles import is_written
from crowdvoice.models.nlp.hashed_words import EMOJI, UNSPACED
from crowdvoice.models.state import Array

MAX_CHARACTERS = 200
ENTITY = r"&#?\w{2,8};"
# An opinion leaves out one of these at its start. The others are other words in some language.
LINKS = "and|but|y|pero|et|und|aber|maar|ale|и|но"
# Portuguese "mas" is none, since Spanish is often typed with "mas" for "más".
_OTHER_LINKS = (
    "although|even though|though(?<!even though)(?<! as though)|however|whereas|except"
    "|aunque|mais|però|porém|doch|ama|men|а"
)
UNSPACED_LINKS = "但是|不过|可是|而且"

_EMOTICON = r"(?<!\w)[:;]-?[()]+"
_STOP = r"[!?。！？…؟।\n]|(?<!\d)\.|\.(?!\d)"
_PAUSE = r"[,:](?!\d)|(?<!\d)[,:]|[;，；：、،（）()—～~•|]|\s[-–+]+(?=\s)"
_LINK = rf"(?:{LINKS}|{_OTHER_LINKS})\s"
# For text in lower case.
_CUT = re.compile(
    rf"(?P<whole>{ENTITY}|{_EMOTICON})|(?P<stop>{MARKUP.pattern}|{_STOP})|{_PAUSE}"
    rf"|\s(?={_LINK})|(?<=[{UNSPACED}])(?:\s(?=[{UNSPACED}])|(?={UNSPACED_LINKS}))"
    rf"|(?<=[{EMOJI}\ufe0f])\s(?=\w)"
)
# Where one may start. A pattern that opens with a plain set is found many times as quickly.
_MAY_CUT = re.compile(
    r"[\sh&<!?。！？…؟।.,:;，；：、،（）()—～~•|但不可而]"
    rf"(?:(?<![ h])|(?<=h)ttp|(?<= )(?:[-–+]|{_LINK}|(?<=[^!-~] )))"
)
_SAYS_SOMETHING = re.compile(rf"[^\W_]|[{EMOJI}]|{_EMOTICON}")


@dataclass(frozen=True)
class Pieces:
    """In reading order: each review's title, then its text.

    Attributes:
        fields: review n's title is at 2n, and its text at 2n + 1.
        field: for each piece, its place in `fields`. `start` and `end` are offsets into that.
        opens: whether a sentence may start with it.
    """

    fields: Sequence[str]
    field: Array
    start: Array
    end: Array
    opens: Array

    @classmethod
    def of(cls, reviews: pd.DataFrame) -> "Pieces":
        """A title that a site made up, or that repeats the text's opening, is left out."""
        pairs = zip(reviews["title"].fillna("").tolist(), reviews["text"].tolist(), strict=True)
        fields: list[str] = []
        for title, text in pairs:
            fields += title if title and is_written(title, text) else "", text
        return cls.of_fields(fields)

    @classmethod
    def of_fields(cls, fields: Sequence[str]) -> "Pieces":
        written = ((at, x) for at, x in enumerate(fields) if x.strip(" .").lower() not in MISSING)
        found = [(at, *piece) for at, text in written if text for piece in _cut(text)]
        field, start, end, opens = np.array(found, int).reshape(-1, 4).T
        return cls(fields, field, start, end, opens.astype(bool))

    def of_reviews(self, first: int, end: int) -> "Pieces":
        own = slice(*self.review_edges[[first, end]])
        places = self.field[own] - 2 * first, self.start[own], self.end[own], self.opens[own]
        return Pieces(self.fields[2 * first : 2 * end], *places)

    def __len__(self) -> int:
        return len(self.field)

    @property
    def review(self) -> Array:
        return self.field // 2

    @cached_property
    def review_edges(self) -> Array:
        """Review n has the pieces from edge n up to edge n + 1."""
        return np.searchsorted(self.review, np.arange(len(self.fields) // 2 + 1))

    @cached_property
    def texts(self) -> list[str]:
        places = zip(self.field.tolist(), self.start.tolist(), self.end.tolist(), strict=True)
        return [self.fields[at][start:end] for at, start, end in places]


def _cut(text: str) -> Iterator[tuple[int, int, bool]]:
    start, opens = 0, True
    # Of all letters, only İ grows in lower case.
    for cut in _cuts(text.replace("İ", "i").lower()):
        for piece in _trimmed(text, start, cut.start()):
            yield *piece, opens
            opens = False
        start, opens = cut.end(), opens or cut.lastgroup == "stop"
    for piece in _trimmed(text, start, len(text)):
        yield *piece, opens
        opens = False


def _cuts(text: str) -> Iterator[re.Match[str]]:
    at = 0
    while found := _MAY_CUT.search(text, at):
        at = found.start() + 1
        if cut := _CUT.match(text, at - 1):
            at = max(at, cut.end())
            if cut.lastgroup != "whole":
                yield cut


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The stretch without the space around it, in several parts if it is too long."""
    while start < end:
        stop = min(start + MAX_CHARACTERS, end)
        if stop < end:
            stop = max(text.rfind(" ", start + MAX_CHARACTERS // 2, stop), 0) or stop
        part = text[start:stop]
        if _SAYS_SOMETHING.search(part):
            yield stop - len(part.lstrip()), start + len(part.rstrip())
        start = stop
