"""Items as works: who sang what, how well, and what listeners said."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from crowdvoice.core.items import details_in
from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.text import Sentence

T = TypeVar("T", int, str)

GRADES = (1, 2, 3)
_GRADE_OF_LABEL = {0: 1, 1: 3}
_DESCRIBED = ("domain", "item_id", "singer", "song", "grade")


class Origin(NamedTuple):
    """The work that a comment is on, or that a draft is for, with its language and grade."""

    domain: str
    item_id: str
    singer: str | None
    song: str | None
    language: str
    grade: int


class Comment(NamedTuple):
    """Its origin's grade is 0 where nothing gives one."""

    origin: Origin
    text: str
    text_hash: str
    sentences: Sequence[Sentence]


@dataclass
class Work:
    domain: str
    item_id: str
    singer: str | None = None
    song: str | None = None
    grade: int | None = None
    comments: list[Comment] = field(default_factory=list)

    def origin(self, language: str, grade: int) -> Origin:
        return Origin(self.domain, self.item_id, self.singer, self.song, language, grade)


def works_of(reviews: pd.DataFrame, items: pd.DataFrame) -> list[Work]:
    """Those with reviews and those described, in an order that does not depend on the rows'."""
    works = {
        (row["domain"], row["item_id"]): Work(*(row[name] for name in _DESCRIBED))
        for row in _records(items)
    }
    rows = _records(reviews.sort_values(["text_hash", "grade", "label", "text", "extra"]))
    for row in rows:
        name = row["domain"], row["item_id"]
        work, details = works.setdefault(name, Work(*name)), details_in(row["extra"])
        work.singer = work.singer or details.get("singer")
        work.song = work.song or details.get("song")
    for row in rows:
        work = works[row["domain"], row["item_id"]]
        grade = row["grade"] or work.grade or _GRADE_OF_LABEL.get(row["label"], 0)
        origin = work.origin(row["language"], grade)
        work.comments.append(Comment(origin, row["text"], row["text_hash"], row["sentences"]))
    return [works[name] for name in sorted(works)]


def distinct_comments(works: Iterable[Work]) -> list[Comment]:
    """Each English or Chinese text once, in the order of its hash: a shuffle that never changes."""
    found = {each.text_hash: each for work in works for each in work.comments}
    return [found[at] for at in sorted(found) if found[at].origin.language in SUPPORTED_LANGUAGES]


def commonest(values: Iterable[T]) -> T | None:
    """The last in order, of those that tie."""
    counts = Counter(filter(None, values))
    return max(counts, key=lambda value: (counts[value], value), default=None)


def language_of(comments: Iterable[Comment]) -> str | None:
    languages = (each.origin.language for each in comments)
    return commonest(each for each in languages if each in SUPPORTED_LANGUAGES)


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
