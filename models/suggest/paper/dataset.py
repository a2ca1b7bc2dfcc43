"""Short comments as numbers, each with five related ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

import torch
from numpy.random import Generator
from torch import Tensor

from crowdvoice.core.text import PUNCTUATION, tagged_tokens
from crowdvoice.models.suggest.filters import MAX_WORDS
from crowdvoice.models.suggest.related import Relatives
from crowdvoice.models.suggest.works import Comment, Origin
from crowdvoice.models.training.batching import commonest_words
from crowdvoice.models.training.torch_support import padded, send

PADDING, END, UNKNOWN = range(3)
MARKS = ("<pad>", "<end>", "<unk>")
MAX_KNOWN, MIN_USES = 3000, 2
# With its punctuation and its end.
MAX_TOKENS = 30
RELATED = 5
_KEPT_MARKS = frozenset(",.!?。")


def tokens_of(comment: Comment) -> list[str] | None:
    """None for one that is too long, or has no word. Of a run of marks, the first stays."""
    if comment.length > 2 * MAX_TOKENS:
        return None
    tagged = (pair for each in comment.sentences for pair in tagged_tokens(each))
    kept = (pair for pair in tagged if pair[1] != PUNCTUATION or pair[0] in _KEPT_MARKS)
    tokens, words = [], 0
    for is_mark, run in groupby(kept, lambda pair: pair[1] == PUNCTUATION):
        found = [token for token, _ in run]
        tokens += found[: bool(words)] if is_mark else found
        words += 0 if is_mark else len(found)
    return tokens if 0 < words <= MAX_WORDS and len(tokens) < MAX_TOKENS else None


@dataclass(frozen=True)
class Vocabulary:
    known: list[str]

    @classmethod
    def of(cls, comments: Iterable[list[str]]) -> "Vocabulary":
        return cls([*MARKS, *commonest_words(comments, MIN_USES, MAX_KNOWN)])

    def number(self, tokens: list[str]) -> list[int]:
        return [*(self._numbers.get(token, UNKNOWN) for token in tokens), END]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.known)}


class Batch(NamedTuple):
    """`related` is each row's related comments, one after another. `grades` count from 0."""

    related: Tensor
    grades: Tensor
    comments: Tensor

    def where(self, wanted: Tensor) -> "Batch":
        return Batch(*(each[wanted] for each in self))

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(send(each, device) for each in self))


class CommentDataset:
    """Comments that end in END, and the works that they are on."""

    def __init__(self, origins: Sequence[Origin], comments: Sequence[list[int]]) -> None:
        self.origins, self.comments = origins, comments
        self.tiers = cache(Relatives(origins).of)
        self._by_grade: dict[int, list[int]] = {}
        for at, origin in enumerate(origins):
            self._by_grade.setdefault(origin.grade, []).append(at)

    def balanced(self, size: int, draw: Generator) -> list[int]:
        """As many of each grade, however rare."""
        pools = list(self._by_grade.values())
        turns = (pools[turn % len(pools)] for turn in range(size))
        return [pool[draw.integers(len(pool))] for pool in turns]

    def related(self, work: Origin, draw: Generator, apart_from: int = -1) -> list[int]:
        """From the first tier that has any, and never the comment that is to be written."""
        for places in self.tiers(work):
            drawn = draw.choice(len(places), min(RELATED + 1, len(places)), replace=False)
            if others := [places[at] for at in drawn if places[at] != apart_from]:
                return [number for at in others[:RELATED] for number in self.comments[at]]
        return [END]

    def batch(
        self, places: list[int], draw: Generator, related_from: "CommentDataset | None" = None
    ) -> Batch:
        """On the host. With a `related_from`, the related comments are taken from that."""
        origins = [self.origins[at] for at in places]
        related = [
            related_from.related(origin, draw) if related_from else self.related(origin, draw, at)
            for at, origin in zip(places, origins, strict=True)
        ]
        grades = torch.tensor([origin.grade - 1 for origin in origins])
        comments = padded([self.comments[at] for at in places], MAX_TOKENS)
        return Batch(padded(related), grades, comments)
