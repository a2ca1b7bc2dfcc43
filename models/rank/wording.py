"""A text as sets of hashed stems, which take far less memory than strings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from xxhash import xxh3_64_intdigest

from crowdvoice.core.text import NOUN, PUNCTUATION, Sentence
from crowdvoice.models.state import Array
from crowdvoice.models.terms import content_words, stem

# Odd, so that multiplying by it loses no bit of a hash.
_PAIR_FACTOR = 0x9E3779B97F4A7C15
_ALL_BITS = 2**64 - 1


@dataclass(frozen=True, slots=True)
class Wording:
    """What the methods know of one text.

    Attributes:
        words: the tokens in order, less punctuation.
        nouns: the distinct stems of its nouns.
        content: those of its nouns, verbs, adjectives and adverbs.
        phrases: all its distinct stems, and each two that are neighbours in a sentence.
    """

    words: list[str]
    nouns: Array
    content: Array
    phrases: Array

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Wording":
        words: list[str] = []
        nouns: set[str] = set()
        content: set[str] = set()
        phrases: set[int] = set()
        for sentence in sentences:
            tagged = list(zip(sentence["tokens"], sentence["tags"], strict=True))
            own = [token for token, tag in tagged if tag != PUNCTUATION]
            stems = list(map(hash_stem, own))
            words += own
            nouns.update(token for token, tag in tagged if tag == NOUN)
            content.update(content_words(sentence))
            phrases.update(stems, map(_hash_pair, stems, stems[1:]))
        return cls(words, _stems(nouns & content), _stems(content), _sorted(phrases))


@dataclass(frozen=True)
class Uses:
    """Which text uses which term: the cells of a sparse matrix, as `text` and `term` numbers."""

    text: Array
    term: Array
    hashes: Array
    text_count: int

    @classmethod
    def of(cls, term_sets: Sequence[Array]) -> "Uses":
        hashes, term = np.unique(np.concatenate(term_sets), return_inverse=True)
        text = np.repeat(np.arange(len(term_sets)), list(map(len, term_sets)))
        return cls(text, term, hashes, len(term_sets))

    def sum_by_text(self, values: Array | None = None) -> Array:
        """Of a value for each use. With none, each text's number of terms."""
        return np.bincount(self.text, values, self.text_count).astype(float)

    def sum_of_others(self, values: Array | None = None) -> Array:
        """For each use, the sum over the term's other uses. With no values, their number."""
        totals = np.bincount(self.term, values)
        others: Array = totals[self.term] - (1.0 if values is None else values)
        return others


@lru_cache(maxsize=200_000)
def hash_stem(word: str) -> int:
    return xxh3_64_intdigest(stem(word).encode())


def _hash_pair(first: int, second: int) -> int:
    return (first * _PAIR_FACTOR + second) & _ALL_BITS


def _stems(words: Iterable[str]) -> Array:
    return _sorted(set(map(hash_stem, words)))


def _sorted(hashes: Iterable[int]) -> Array:
    return np.sort(np.fromiter(hashes, dtype=np.uint64))
