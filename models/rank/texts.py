"""Texts as hashed stems, which take far less memory than strings, and which text has which."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from xxhash import xxh3_64_intdigest

from crowdvoice.core.memo import remembered
from crowdvoice.core.ragged import Ragged, changes
from crowdvoice.core.text import NOUN, PUNCTUATION
from crowdvoice.models.nlp.terms import is_content, stem
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

# Odd, so that multiplying by it loses no bit of a hash.
_PAIR_FACTOR = np.uint64(0x9E3779B97F4A7C15)
# A text is gibberish if more than this share of its distinct words look like no word.
MAX_ODD_SHARE = 0.5
# Three letters in a row are pronounceable if this many dictionary words have them.
MIN_TRIGRAM_WORDS = 10
_SHORT_NUMBER = re.compile(r"\d{1,4}[a-z]{0,3}")
_PLAIN_LATIN = re.compile(r"[a-z0-9_]+")


@dataclass(frozen=True)
class HashedTexts:
    """What the methods know of many texts. Each ragged array has a row for each.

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
    def of(cls, reviews: pd.DataFrame) -> "HashedTexts":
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
    """Some `rows` of the hashed texts."""

    hashed: HashedTexts
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Array) -> "Texts":
        return Texts(self.hashed, self.rows[which])

    def lengths(self) -> Array:
        return self.hashed.words.sizes[self.rows]

    def words(self) -> list[list[str]]:
        vocabulary, words = self.hashed.vocabulary, self.hashed.words
        return [[vocabulary[at] for at in words[row].tolist()] for row in self.rows.tolist()]

    def nouns(self) -> Ragged:
        return self.hashed.nouns.take(self.rows)

    def content(self) -> Ragged:
        return self.hashed.content.take(self.rows)

    def phrases(self) -> Ragged:
        return self.hashed.phrases.take(self.rows)


@remembered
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
    return words.reduce(np.add, is_odd[words.values]) > MAX_ODD_SHARE * distinct


class TermMatrix:
    """The cells of a sparse matrix, term by term. A text that repeats a term uses it once.

    Attributes:
        text: for each use.
        sizes: for each text, its number of terms.
        others: for each term, how many texts use it besides any one that does.
    """

    def __init__(self, terms: Ragged) -> None:
        self.text_count = len(terms.sizes)
        # A text's number takes the place of each hash's last bits, so one plain sort does it all.
        bits = self.text_count.bit_length()
        codes = terms.values >> bits << bits
        codes |= np.repeat(np.arange(self.text_count, dtype=np.uint64), terms.sizes)
        codes.sort()
        codes = codes[changes(codes)]
        self._starts = np.flatnonzero(changes(codes >> bits))
        self._users = np.append(self._starts[1:], len(codes)) - self._starts
        codes &= (1 << bits) - 1
        self.text, self.others = codes.view(np.int64), self._users - 1.0
        self.sizes = np.bincount(self.text, minlength=self.text_count)

    def by_use(self, of_terms: Array) -> Array:
        return np.repeat(of_terms, self._users)

    def sum_by_text(self, of_uses: Array) -> Array:
        return np.bincount(self.text, of_uses, self.text_count).astype(float)

    def sum_by_term(self, of_uses: Array) -> Array:
        return np.add.reduceat(of_uses, self._starts)


@remembered
def looks_like_word(word: str) -> bool:
    """Tells a word, even a misspelt one, from random keys."""
    if not _PLAIN_LATIN.fullmatch(word) or _SHORT_NUMBER.fullmatch(word):
        return True
    words, trigrams = _english()
    return word in words or trigrams.issuperset(_trigrams(word))


@cache
def _english() -> tuple[frozenset[str], frozenset[str]]:
    """The words of the tagger's dictionary, and their pronounceable letter trigrams."""
    from textblob.en import lexicon

    words = frozenset(word.lower() for word in lexicon if word.isalpha())
    counts = Counter(trigram for word in words for trigram in _trigrams(word))
    return words, frozenset(each for each, count in counts.items() if count >= MIN_TRIGRAM_WORDS)


def _trigrams(word: str) -> Iterator[str]:
    marked = f" {word} "
    return (marked[at : at + 3] for at in range(len(word)))
