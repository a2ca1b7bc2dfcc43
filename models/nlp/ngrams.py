"""Reviews as sparse rows of their words and word pairs.

Chinese adds characters and their pairs, since one word is cut in many ways.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.core.language import has_han
from crowdvoice.core.ragged import changes, edges_of, ranges
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array, State

# Starts a feature made of characters. No token holds a space, so none can be taken for one.
CHARACTERS_MARK = " "
# A gram's key holds its last unit's number below this and, in a pair, the first's plus 1 above.
# The units of a negative key are code points.
_UNITS = 2**31


@dataclass(frozen=True)
class Vocabulary:
    """The commonest n-grams of some reviews, with their inverse document frequencies."""

    grams: list[str]
    idf: Array

    @classmethod
    def of(cls, tokens: Tokens, most: int, characters: bool = True) -> "Vocabulary":
        """An n-gram that only one review has is left out."""
        review, keys = _uses(tokens, tokens.word.astype(np.int64), characters)
        column, distinct = pd.factorize(keys)
        reviews = tokens.review_count
        users = np.diff(_counted(review, column, reviews, len(distinct)).tocsc().indptr)
        repeated = zip(distinct[users > 1].tolist(), users[users > 1].tolist(), strict=True)
        counts = {_spelled(key, tokens.words): count for key, count in repeated}
        grams = sorted(counts, key=lambda gram: (-counts[gram], gram))[:most]
        frequencies = np.array([counts[gram] for gram in grams])
        return cls(grams, (1 + np.log((1 + reviews) / (1 + frequencies))).astype(np.float32))

    def counts(self, tokens: Tokens) -> sparse.csr_array:
        numbers, known = self._keys
        words = np.fromiter(map(numbers.get, tokens.words, repeat(len(numbers))), np.int64)
        review, keys = _uses(tokens, words[tokens.word], characters=True)
        column = known.get_indexer(pd.Index(keys, copy=False))
        found = np.flatnonzero(column >= 0)
        return _counted(review[found], column[found], tokens.review_count, len(self.grams))

    def tf_idf(self, tokens: Tokens) -> sparse.csr_array:
        """Unit rows, with the logarithm of each count."""
        matrix = self.counts(tokens)
        matrix.data = (1 + np.log(matrix.data)) * self.idf[matrix.indices]
        lengths = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix

    def state(self) -> State:
        return State({"idf": self.idf}, {"grams": self.grams})

    @classmethod
    def from_state(cls, state: State) -> "Vocabulary":
        return cls(state.values["grams"], state.arrays["idf"])

    @cached_property
    def _keys(self) -> tuple[dict[str, int], "pd.Index[Any]"]:
        """A number for each word, and each gram's key by those numbers."""
        numbers: dict[str, int] = {}
        keys = []
        for gram in self.grams:
            if gram.startswith(CHARACTERS_MARK):
                keys.append(~_key(list(map(ord, gram[1:]))))
            else:
                keys.append(_key([numbers.setdefault(x, len(numbers)) for x in gram.split(" ")]))
        return numbers, pd.Index(np.array(keys, np.int64))


def _uses(tokens: Tokens, words: Array, characters: bool) -> tuple[Array, Array]:
    """The review and the key of every use of a gram. `words` numbers each token."""
    token, keys = _alone_and_paired(words, tokens.sentence)
    if characters and has_han("".join(tokens.words)):
        chinese = np.unique(tokens.sentence[tokens.values(has_han, bool)])
        own = ranges(tokens.sentence_edges[chinese], tokens.sentence_edges[1:][chinese])
        spellings = np.frombuffer("".join(tokens.words).encode("utf-32-le"), np.uint32)
        edges, word = edges_of(list(map(len, tokens.words))), tokens.word[own]
        points = spellings[ranges(edges[word], edges[word + 1])].astype(np.int64)
        token_of = np.repeat(own, np.diff(edges)[word])
        at, more = _alone_and_paired(points, tokens.sentence[token_of])
        token, keys = np.concatenate([token, token_of[at]]), np.concatenate([keys, ~more])
    return tokens.review[token], keys


def _alone_and_paired(units: Array, sentences: Array) -> tuple[Array, Array]:
    """The place and the key of each unit, and of each two that are neighbours in a sentence."""
    firsts = np.flatnonzero(sentences[1:] == sentences[:-1])
    pairs = (units[firsts] + 1) * _UNITS + units[firsts + 1]
    return np.concatenate([np.arange(len(units)), firsts]), np.concatenate([units, pairs])


def _key(units: Sequence[int]) -> int:
    return units[0] if len(units) == 1 else (units[0] + 1) * _UNITS + units[1]


def _spelled(key: int, words: list[str]) -> str:
    first, last = divmod(~key if key < 0 else key, _UNITS)
    units = [first - 1, last] if first else [last]
    if key < 0:
        return CHARACTERS_MARK + "".join(map(chr, units))
    return " ".join(words[unit] for unit in units)


def _counted(rows: Array, columns: Array, height: int, width: int) -> sparse.csr_array:
    # One sort of plain numbers is quicker than SciPy's sort of each row.
    cells = np.sort(rows.astype(np.int64) * _UNITS + columns)
    firsts = np.flatnonzero(changes(cells))
    counts, cells = np.diff(firsts, append=len(cells)).astype(np.float32), cells[firsts]
    edges = np.searchsorted(cells, np.arange(height + 1) * _UNITS)
    places = (cells & (_UNITS - 1)).astype(np.int32), edges.astype(np.int32)
    return sparse.csr_array((counts, *places), shape=(height, width))
