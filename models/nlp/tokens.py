"""The tokens of many reviews in flat arrays, so that a rule is applied to all of them at once."""

from collections.abc import Callable, Container, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.ragged import edges_of, last_where, owners, ranges
from crowdvoice.core.sentences import FlatTokens, cut_all
from crowdvoice.core.text import SENTENCES_TYPE, TAG_NUMBERS, clean
from crowdvoice.models.state import Array


@dataclass(frozen=True)
class Tokens:
    """A word's number depends on the other reviews, so no result may depend on that number.

    Attributes:
        words: the distinct tokens.
        word, tag: for each token, its place in `words` and in `TAGS`.
        sentence_edges: sentence n has the tokens from edge n up to edge n + 1.
        review_edges: review n has the sentences from edge n up to edge n + 1.
        starts, ends: for each sentence, its offsets into its review's text.
    """

    words: list[str]
    word: Array
    tag: Array
    sentence_edges: Array
    review_edges: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, reviews: pd.DataFrame) -> "Tokens":
        """From the `sentences` column."""
        # pandas takes an empty column for one of numbers.
        given = pa.array(reviews["sentences"] if len(reviews) else [], SENTENCES_TYPE)
        column = given.combine_chunks() if isinstance(given, pa.ChunkedArray) else given
        sentences = column.flatten()
        return cls(
            *FlatTokens.of(sentences),
            edges_of(pc.list_value_length(column).to_numpy()),
            sentences.field("start").to_numpy(),
            sentences.field("end").to_numpy(),
        )

    @classmethod
    def of_texts(cls, texts: Iterable[str]) -> "Tokens":
        """Each as a review of one sentence."""
        return cls.of_sentences(*cut_all(list(map(clean, texts))))

    @classmethod
    def of_sentences(cls, words: list[str], word: Array, tag: Array, edges: Array) -> "Tokens":
        """Each as a review. Its offsets are 0."""
        zeros = np.zeros(len(edges) - 1, np.int32)
        return cls(words, word, tag, edges, np.arange(len(edges)), zeros, zeros)

    @property
    def review_count(self) -> int:
        return len(self.review_edges) - 1

    @cached_property
    def sentence(self) -> Array:
        """For each token."""
        return owners(self.sentence_edges)

    @cached_property
    def review(self) -> Array:
        """For each token."""
        return owners(self.sentence_edges[self.review_edges])

    @cached_property
    def opens_sentence(self) -> Array:
        """For each token."""
        opens = np.zeros(len(self.word) + 1, bool)
        opens[self.sentence_edges] = True
        return opens[:-1]

    def values(self, of_word: Callable[[str], Any], kind: Any) -> Array:
        """For each token. `of_word` is called once for each distinct word."""
        return np.fromiter(map(of_word, self.words), kind, len(self.words)).take(self.word)

    def among(self, words: Container[str]) -> Array:
        if not isinstance(words, Set) or len(words) > len(self.words):
            return self.values(words.__contains__, bool)
        # Most sets are far smaller than the vocabulary.
        is_among = np.zeros(len(self.words), bool)
        is_among[[self._numbers[word] for word in words if word in self._numbers]] = True
        return is_among.take(self.word)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    def tagged(self, *tags: str) -> Array:
        found = np.zeros(len(self.tag), bool)
        for tag in tags:
            found |= self.tag == TAG_NUMBERS[tag]
        return found

    def follows(self, holds: Array) -> Array:
        """For each token, whether this holds of the one before it in its sentence."""
        return np.roll(holds, 1) & ~self.opens_sentence

    def follows_within(self, holds: Array, reach: int) -> Array:
        """For each token, whether this holds of any of the `reach` before."""
        found = self.follows(holds)
        for _ in range(reach - 1):
            found = self.follows(holds | found)
        return found

    def follows_anywhere(self, holds: Array) -> Array:
        """For each token, whether this holds of any before."""
        return self.follows(holds[last_where(holds | self.opens_sentence)])

    def follows_past(self, holds: Array, filler: Array) -> Array:
        """As `follows`, but one filler may stand between."""
        return self.follows(holds | (filler & self.follows(holds)))

    def precedes(self, holds: Array) -> Array:
        """For each token, whether this holds of the next in its sentence."""
        return np.roll(holds & ~self.opens_sentence, -1)

    def sentences_with(self, chosen: Array) -> Array:
        """For each sentence, whether it has a chosen token, given as a mask or as places."""
        found = np.zeros(len(self.sentence_edges) - 1, bool)
        found[self.sentence[chosen]] = True
        return found

    def sentence_texts(self, texts: Sequence[str]) -> list[str]:
        """Given each review's text."""
        places = (each.tolist() for each in (owners(self.review_edges), self.starts, self.ends))
        return [texts[review][start:end] for review, start, end in zip(*places, strict=True)]

    def spans(self, firsts: Array, ends: Array) -> "Tokens":
        """Each stretch of tokens as a review of one sentence."""
        taken = ranges(firsts, ends)
        is_used = np.bincount(word := self.word[taken], minlength=len(self.words)) > 0
        words, word = list(compress(self.words, is_used.tolist())), edges_of(is_used)[word]
        return Tokens.of_sentences(words, word, self.tag[taken], edges_of(ends - firsts))

    def as_column(self) -> Any:
        """The inverse of `of`: a value for a frame's `sentences`."""
        flat = FlatTokens(self.words, self.word, self.tag, self.sentence_edges)
        sentences = flat.as_sentences(self.starts, self.ends)
        return pd.arrays.ArrowExtensionArray(pa.ListArray.from_arrays(self.review_edges, sentences))

    def places_in(self, characters: Array) -> Array:
        """Where each token starts, given all the sentences as they were cut, end to end.

        The tokens are all of those characters but the spaces, in order.
        """
        points = characters.view(np.uint32)
        is_printed = points != ord(" ")
        # `isspace` is slow, so it is asked only about the rare characters.
        rare = np.flatnonzero((points < ord(" ")) | (points > ord("~")))
        is_printed[rare] = ~np.strings.isspace(characters[rare])
        return np.flatnonzero(is_printed)[edges_of(self.values(len, np.int64))[:-1]]
