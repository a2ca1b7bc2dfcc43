"""The sentences that phrases are quoted from, as their reviews spell them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdvoice.core.language import HAN
from crowdvoice.core.ragged import count_in, edges_of, owners, ranges
from crowdvoice.core.text import PUNCTUATION, TAGS, clean
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

REVIEWS_AT_ONCE, CHARACTERS_AT_ONCE = 12_500, 7_000_000
# Phrases run from any pause to any other nearby, so a pause takes the memory of many characters.
_PAUSE, CHARACTERS_A_PAUSE = f"[,，、]|- |[{HAN}][ \u3000]", 80
# Of a long review, only this many sentences are read, and of each only so many tokens.
MAX_SENTENCES, MAX_TOKENS = 16, 80
# A "word" may be a whole text in a script that has no spaces.
MAX_CHARACTERS = 120
# The one letter that does so, and would shift every place after it.
_GROWS_IN_LOWER_CASE = "İ"
_PAUSE_IN_HAN = re.compile(f"(?<=[{HAN}])(?: ?, ?| (?=[{HAN}]))|, ?(?=[{HAN}])")


class Line(NamedTuple):
    """One of `Lines`, for a rule that reads word by word. `starts` are offsets into `text`."""

    text: str
    tokens: list[str]
    tags: list[str]
    starts: list[int]

    def quote(self, first: int, end: int) -> str:
        return self.text[self.starts[first] : self.starts[end - 1] + len(self.tokens[end - 1])]


@dataclass(frozen=True)
class Lines:
    """The sentences of many reviews, in flat arrays.

    Attributes:
        text: the sentences without markup, each with a space after it.
        characters: the same, as an array.
        starts, ends: for each token, its offsets into `text`.
        is_whole: for each line, whether it has all of its sentence's tokens.
        shifts: for each line, what turns an offset into `text` into one into its review's text.
            After markup within the line, that offset falls short by the markup's length.
    """

    tokens: Tokens
    text: str
    characters: Array
    starts: Array
    ends: Array
    is_whole: Array
    shifts: Array

    @classmethod
    def of(cls, reviews: pd.DataFrame) -> "Lines":
        tokens, texts = Tokens.of(reviews), reviews["text"].tolist()
        review = owners(tokens.review_edges)
        shown = list(map(clean, tokens.sentence_texts(texts)))
        if _GROWS_IN_LOWER_CASE in (text := " ".join([*shown, ""])):
            shown = [each.lower() if _GROWS_IN_LOWER_CASE in each else each for each in shown]
            text = " ".join([*shown, ""])
        characters = np.frombuffer(text.encode("utf-32-le"), "U1")
        starts = tokens.places_in(characters)
        whole = cls(
            tokens,
            text,
            characters,
            starts,
            starts + tokens.values(len, np.int64),
            np.diff(tokens.sentence_edges) <= MAX_TOKENS,
            tokens.starts - edges_of(np.fromiter(map(len, shown), np.int64) + 1)[:-1],
        )
        from_end = tokens.review_edges[review + 1] - 1 - np.arange(len(review))
        is_read = np.minimum(whole.number, from_end) < MAX_SENTENCES // 2
        return whole._keeping(is_read, np.arange(len(texts)))

    def only(self, is_kept: Array, is_read: Array | bool = True) -> "Lines":
        """Some of the reviews, numbered anew, and of their lines those that are read."""
        if is_kept.all() and np.all(is_read):
            return self
        return self._keeping(is_kept[self.review] & is_read, np.flatnonzero(is_kept))

    def by_review(self) -> list[list[Line]]:
        tokens, starts = self.tokens, self.starts.tolist()
        words = [tokens.words[word] for word in tokens.word.tolist()]
        tags = [TAGS[tag] for tag in tokens.tag.tolist()]
        sentences = starmap(slice, pairwise(tokens.sentence_edges.tolist()))
        lines = [Line(self.text, words[own], tags[own], starts[own]) for own in sentences]
        return [lines[first:end] for first, end in pairwise(tokens.review_edges.tolist())]

    @cached_property
    def review(self) -> Array:
        """For each line."""
        return owners(self.tokens.review_edges)

    @cached_property
    def number(self) -> Array:
        """For each line, how many of its review's come before it."""
        return np.arange(len(self.review)) - self.tokens.review_edges[self.review]

    @cached_property
    def place(self) -> Array:
        """For each token, how many of its line's come before it."""
        tokens = self.tokens
        return np.arange(len(tokens.word)) - tokens.sentence_edges[tokens.sentence]

    @cached_property
    def line_end(self) -> Array:
        """For each token, the number of the first that is past its line."""
        return self.tokens.sentence_edges[1:][self.tokens.sentence]

    @cached_property
    def closes(self) -> Array:
        """For each token, whether it is its line's last."""
        return np.roll(self.tokens.opens_sentence, -1)

    @cached_property
    def is_word(self) -> Array:
        return ~self.tokens.tagged(PUNCTUATION)

    def quoter(self, firsts: Array, ends: Array) -> Callable[[int], str]:
        """Gives any of these stretches of tokens as a headline, by its number."""
        text, starts, stops = self.text, self.starts[firsts].tolist(), self.ends[ends - 1].tolist()
        return lambda at: as_title(text[starts[at] : stops[at]])

    def in_reviews(self, firsts: Array, ends: Array) -> tuple[Array, Array]:
        """Where these stretches of tokens start and end in their reviews' texts."""
        shifts = self.shifts[self.tokens.sentence[firsts]]
        return self.starts[firsts] + shifts, self.ends[ends - 1] + shifts

    def quotes(self, firsts: Array, ends: Array) -> list[str]:
        return list(map(self.quoter(firsts, ends), range(len(firsts))))

    def _keeping(self, is_kept: Array, reviews: Array) -> "Lines":
        """The first tokens of these lines, which are those of these reviews."""
        edges = self.tokens.sentence_edges
        firsts, ends = edges[:-1][is_kept], np.minimum(edges[1:], edges[:-1] + MAX_TOKENS)[is_kept]
        counts = count_in(is_kept, *(self.tokens.review_edges[reviews + by] for by in (0, 1)))
        tokens = replace(self.tokens.spans(firsts, ends), review_edges=edges_of(counts))
        taken = ranges(firsts, ends)
        starts, stops = self.starts[taken], self.ends[taken]
        is_whole, shifts = self.is_whole[is_kept], self.shifts[is_kept]
        return Lines(tokens, self.text, self.characters, starts, stops, is_whole, shifts)


def batches_of(reviews: pd.DataFrame) -> Iterator[pd.DataFrame]:
    texts = reviews["text"].astype(str).str
    before, start = edges_of((texts.len() + CHARACTERS_A_PAUSE * texts.count(_PAUSE)).to_numpy()), 0
    while start < len(reviews):
        end = int(np.searchsorted(before, before[start] + CHARACTERS_AT_ONCE))
        end = min(end, start + REVIEWS_AT_ONCE)
        yield reviews[start:end]
        start = end


def as_title(phrase: str) -> str:
    """On one line, with a capital, and with Chinese commas where it is Chinese."""
    spaced = " ".join(phrase.split())
    tidy = (spaced if spaced.isascii() else _PAUSE_IN_HAN.sub("，", spaced))[:MAX_CHARACTERS]
    return tidy[0].upper() + tidy[1:] if tidy.partition(" ")[0].islower() else tidy
