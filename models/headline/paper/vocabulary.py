"""Turns reviews and titles into word numbers, and a decoder's numbers back into words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from crowdvoice.core.text import Sentence, split_words, tokens_in
from crowdvoice.models.nlp.phrases import MAX_WORDS
from crowdvoice.models.training.batching import both_ends, commonest_words
from crowdvoice.models.training.torch_support import padded, send

PADDING, UNKNOWN, START, END = range(4)
# No token holds a space.
MARKS = ("< padding >", "< unknown >", "< start >", "< end >")
MAX_REVIEW_TOKENS = 64
MAX_WRITTEN, MAX_READ = 1500, 6000
# A rarer word is unknown in training too, which is how the decoder learns to copy one.
MIN_USES = 3
DIMENSIONS = 64
NO_LABEL = -1


class Example(NamedTuple):
    """Word numbers. In `copied` and `title`, `Vocabulary.written` + n is the review's nth word.

    Attributes:
        read: the review as the encoders read it.
        copied: what copying each of the review's words would write.
        title: what the decoder should write, up to END.
    """

    read: list[int]
    copied: list[int]
    title: list[int]
    label: int


class Batch(NamedTuple):
    """Examples, padded."""

    read: Tensor
    copied: Tensor
    title: Tensor
    label: Tensor

    @classmethod
    def of(cls, examples: Sequence[Example], device: torch.device) -> "Batch":
        *sequences, labels = zip(*examples, strict=True)
        return cls(*(send(x, device) for x in (*map(padded, sequences), torch.tensor(labels))))


@dataclass(frozen=True)
class Vocabulary:
    """The decoder can write the first `written` of `known`. Any other it must copy."""

    known: list[str]
    written: int

    @classmethod
    def of(cls, reviews: Iterable[list[str]], titles: Iterable[list[str]]) -> "Vocabulary":
        written = [*MARKS, *commonest_words(titles, MIN_USES, MAX_WRITTEN)]
        read = commonest_words(reviews, MIN_USES, MAX_READ)
        return cls(list(dict.fromkeys([*written, *read])), len(written))

    def example(
        self, review: list[str], title: Sequence[str] = (), label: int = NO_LABEL
    ) -> Example:
        read = [self._numbers.get(word, UNKNOWN) for word in review]
        copies = {
            word: number if UNKNOWN < number < self.written else self.written + review.index(word)
            for word, number in zip(review, read, strict=True)
        }
        wanted = [copies.get(word) or self._written_number(word) for word in title]
        return Example(read, [copies[word] for word in review], [*wanted, END], label)

    def spell(self, numbers: Iterable[int], review: list[str]) -> list[str]:
        """Less the marks, and any punctuation that was copied."""
        real = (n for n in numbers if n >= len(MARKS))
        words = (self.known[n] if n < self.written else review[n - self.written] for n in real)
        return [word for word in words if any(map(str.isalnum, word))]

    def _written_number(self, word: str) -> int:
        number = self._numbers.get(word, UNKNOWN)
        return number if number < self.written else UNKNOWN

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.known)}


def review_tokens(sentences: Iterable[Sentence]) -> list[str]:
    return both_ends([token for each in sentences for token in tokens_in(each)], MAX_REVIEW_TOKENS)


def title_tokens(title: str) -> list[str]:
    return split_words(title)[:MAX_WORDS]
