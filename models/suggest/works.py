"""Items as works: who sang what, how well, and what listeners said."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.ragged import edges_of, paired, ranges
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.text import TAGS, Sentence, make_sentence
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array
from crowdvoice.readers.item_details import details_in

_SORTED_BY = ("text_hash", "grade", "label", "text", "extra")
COMMENTS_READ, STRAY_SHARE = 400, 0.006
T = TypeVar("T", int, str)

GRADES = (1, 2, 3)
_GRADE_OF_LABEL = {0: 1, 1: 3}
_DESCRIBED = ("domain", "item_id", "singer", "song", "grade")


class Reviews:
    """Many works' reviews as columns. Texts and tokens are costly, so they are read on demand.

    The lists go by work and then by hash, and `rows` has each one's place in the frame.
    """

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        work = frame.groupby(ITEM_KEY).ngroup().to_numpy(int)
        table = pa.table({"work": work, **{name: pa.array(frame[name]) for name in _SORTED_BY}})
        order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
        self.rows, self.edges = order.to_numpy().astype(int), edges_of(np.bincount(work))
        self.text_hashes, self.languages, self.grades, self.labels, self.extras = (
            pa.array(frame[name]).take(order).to_pylist()
            for name in ("text_hash", "language", "grade", "label", "extra")
        )
        self._is_first = np.arange(len(work)) - self.edges[work[self.rows]] < COMMENTS_READ

    @cached_property
    def texts(self) -> list[str]:
        texts: list[str] = self.frame["text"].iloc[self.rows].tolist()
        return texts

    @cached_property
    def tokens(self) -> Tokens:
        """In the frame's order."""
        return Tokens.of(self.frame)

    def common_words(self, own: slice) -> set[str]:
        tokens, rows = self._first_tokens
        return common_words(tokens, rows[own])

    @cached_property
    def _first_tokens(self) -> tuple[Tokens, Array]:
        """Of the reviews that `common_words` reads, with each one's number among them."""
        is_read = np.zeros(len(self.rows), bool)
        is_read[self.rows] = self._is_first
        return Tokens.of(self.frame[["sentences"]][is_read]), np.cumsum(is_read)[self.rows] - 1


def common_words(tokens: Tokens, rows: Array) -> set[str]:
    """The words of the first of these reviews. Among many, one that few use has strayed in."""
    read = rows[:COMMENTS_READ]
    firsts, ends = (tokens.sentence_edges[tokens.review_edges[at]] for at in (read, read + 1))
    words = tokens.word[ranges(firsts, ends)]
    if (most_strays := STRAY_SHARE * len(read)) >= 1:
        uses = pd.unique(paired(np.repeat(read, ends - firsts), words))
        words = np.flatnonzero(np.bincount(uses & (1 << 32) - 1) > most_strays)
    return set(map(tokens.words.__getitem__, words.tolist()))


class Origin(NamedTuple):
    """The work that a comment is on, or that a draft is for, with its language and grade."""

    domain: str
    item_id: str
    singer: str | None
    song: str | None
    language: str
    grade: int


class Comment(NamedTuple):
    """Its origin's grade is 0 where nothing gives one. It is review `row` of the `tokens`."""

    origin: Origin
    text: str
    text_hash: str
    tokens: Tokens
    row: int

    @property
    def length(self) -> int:
        """In tokens."""
        first, end = self.tokens.sentence_edges[self.tokens.review_edges[self.row : self.row + 2]]
        return int(end - first)

    @property
    def sentences(self) -> list[Sentence]:
        tokens, found = self.tokens, []
        for at in range(*tokens.review_edges[self.row : self.row + 2].tolist()):
            own = slice(*tokens.sentence_edges[at : at + 2].tolist())
            words = [tokens.words[word] for word in tokens.word[own].tolist()]
            tags = [TAGS[tag] for tag in tokens.tag[own].tolist()]
            start, end = int(tokens.starts[at]), int(tokens.ends[at])
            found.append(make_sentence(start, end, words, tags))
        return found


@dataclass
class Work:
    """Its comments are its `own` part of the `reviews`."""

    reviews: Reviews
    domain: str
    item_id: str
    singer: str | None = None
    song: str | None = None
    grade: int | None = None
    own: slice = field(default_factory=lambda: slice(0))

    def origin(self, language: str, grade: int) -> Origin:
        return Origin(self.domain, self.item_id, self.singer, self.song, language, grade)

    @cached_property
    def comments(self) -> list[Comment]:
        reviews, own = self.reviews, self.own
        origins = map(cache(self.origin), reviews.languages[own], self.comment_grades())
        said = zip(origins, reviews.texts[own], reviews.text_hashes[own], strict=True)
        rows = reviews.rows[own].tolist()
        return [Comment(*each, reviews.tokens, row) for each, row in zip(said, rows, strict=True)]

    def comment_grades(self) -> list[int]:
        given = zip(self.reviews.grades[self.own], self.reviews.labels[self.own], strict=True)
        return [grade or self.grade or _GRADE_OF_LABEL.get(label, 0) for grade, label in given]

    def language(self) -> str | None:
        languages = self.reviews.languages[self.own]
        return commonest(each for each in languages if each in SUPPORTED_LANGUAGES)

    def text_hashes(self) -> set[str]:
        return set(self.reviews.text_hashes[self.own])

    def common_words(self) -> set[str]:
        return self.reviews.common_words(self.own)


def works_of(frame: pd.DataFrame, items: pd.DataFrame) -> list[Work]:
    """Those with reviews and those described, in an order that does not depend on the rows'."""
    reviews = Reviews(frame)
    works = {
        (row["domain"], row["item_id"]): Work(reviews, *(row[name] for name in _DESCRIBED))
        for row in _records(items)
    }
    names = frame[ITEM_KEY].iloc[reviews.rows[reviews.edges[:-1]]].itertuples(False, None)
    for name, edges in zip(names, pairwise(reviews.edges.tolist()), strict=True):
        work = works.setdefault(name, Work(reviews, *name))
        work.own = slice(*edges)
        for details in map(details_in, dict.fromkeys(reviews.extras[work.own])):
            work.singer = work.singer or details.get("singer")
            work.song = work.song or details.get("song")
    return [works[name] for name in sorted(works)]


def distinct_comments(works: Iterable[Work]) -> list[Comment]:
    """Each English or Chinese text once, in the order of its hash: a shuffle that never changes."""
    found = {each.text_hash: each for work in works for each in work.comments}
    return [found[at] for at in sorted(found) if found[at].origin.language in SUPPORTED_LANGUAGES]


def commonest(values: Iterable[T]) -> T | None:
    """Empty values do not count. Of those that tie, the greatest wins."""
    counts = Counter(filter(None, values))
    return max(counts, key=lambda value: (counts[value], value), default=None)


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
