"""Texts as hashed stems, which take far less memory than strings."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from xxhash import xxh3_64_intdigest

from crowdvoice.core.text import NOUN, PUNCTUATION
from crowdvoice.models.nlp.ragged import Ragged, changes
from crowdvoice.models.nlp.terms import is_content, stem
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.rank.spelling import MAX_ODD_SHARE, looks_like_word
from crowdvoice.models.state import Array

# Odd, so that multiplying by it loses no bit of a hash.
_PAIR_FACTOR = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Wordings:
    """What the methods know of many texts. Each of the runs has one for each text.

    Attributes:
        words: the tokens in order, less punctuation, as places in `vocabulary`.
        may_be_gibberish: false where most of its distinct words are sure to look like words.
        nouns: the stems of its nouns.
        content: those of its nouns, verbs, adjectives and adverbs.
        phrases: all its stems, and each two that are neighbours in a sentence.
    """

    vocabulary: list[str]
    words: Ragged
    may_be_gibberish: Array
    nouns: Ragged
    content: Ragged
    phrases: Ragged

    @classmethod
    def of(cls, reviews: pd.DataFrame) -> "Wordings":
        tokens = Tokens.of(reviews)
        is_word, content = ~tokens.tagged(PUNCTUATION), is_content(tokens)
        sizes = np.diff(tokens.sentence_edges[tokens.review_edges])
        words = Ragged(tokens.word, sizes).where(is_word)
        hashes = np.fromiter(map(hash_stem, tokens.words), np.uint64)
        stems = Ragged(hashes[words.values], words.sizes)
        return cls(
            tokens.words,
            words,
            _may_be_gibberish(tokens.words, words),
            stems.where((content & tokens.tagged(NOUN))[is_word]),
            stems.where(content[is_word]),
            _with_pairs(stems, ~changes(tokens.sentence[is_word])),
        )


@dataclass(frozen=True)
class Texts:
    """Some `rows` of the wordings."""

    wordings: Wordings
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Array) -> "Texts":
        return Texts(self.wordings, self.rows[which])

    def lengths(self) -> Array:
        lengths: Array = self.wordings.words.sizes[self.rows]
        return lengths

    def words(self) -> list[list[str]]:
        vocabulary, words = self.wordings.vocabulary, self.wordings.words
        return [[vocabulary[at] for at in words[row].tolist()] for row in self.rows.tolist()]

    def nouns(self) -> Ragged:
        return self.wordings.nouns.take(self.rows)

    def content(self) -> Ragged:
        return self.wordings.content.take(self.rows)

    def phrases(self) -> Ragged:
        return self.wordings.phrases.take(self.rows)


@lru_cache(maxsize=200_000)
def hash_stem(word: str) -> int:
    return xxh3_64_intdigest(stem(word).encode())


def _with_pairs(stems: Ragged, follows: Array) -> Ragged:
    """Each stem, and then the pair that it ends, if it `follows` another in its sentence."""
    both, is_kept = np.repeat(stems.values, 2), np.repeat(follows, 2)
    both[3::2] += stems.values[:-1] * _PAIR_FACTOR
    is_kept[::2] = True
    return Ragged(both[is_kept], stems.sizes + stems.reduce(np.add, follows))


def _may_be_gibberish(vocabulary: list[str], words: Ragged) -> Array:
    is_odd = ~np.fromiter(map(looks_like_word, vocabulary), bool)
    # Each word sets one of 64 bits, so a text has at least as many distinct words as bits.
    bits = np.uint64(1) << np.arange(len(vocabulary), dtype=np.uint64) % 64
    distinct = np.bitwise_count(words.reduce(np.bitwise_or, bits[words.values]))
    may_be: Array = words.reduce(np.add, is_odd[words.values]) > MAX_ODD_SHARE * distinct
    return may_be
