"""Reviews as sparse rows of their words and word pairs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.core.language import has_han
from crowdvoice.core.text import Sentence
from crowdvoice.models.state import Array, State

# Starts a feature made of characters. No token holds a space, so none can be taken for one.
CHARACTERS_MARK = " "


def word_grams(sentences: Iterable[Sentence]) -> list[str]:
    """Tokens, and neighbours within a sentence joined by a space."""
    grams: list[str] = []
    for sentence in sentences:
        tokens = list(sentence["tokens"])
        grams += [*tokens, *map(" ".join, pairwise(tokens))]
    return grams


def all_grams(sentences: Iterable[Sentence]) -> list[str]:
    """Chinese adds characters and their pairs, since one word is cut in many ways."""
    grams = word_grams(sentences)
    for sentence in sentences:
        if has_han(text := "".join(sentence["tokens"])):
            grams += [CHARACTERS_MARK + each for each in (*text, *map("".join, pairwise(text)))]
    return grams


@dataclass(frozen=True)
class Vocabulary:
    """The commonest n-grams of some reviews, with their inverse document frequencies."""

    grams: list[str]
    idf: Array

    @classmethod
    def of(cls, reviews: pd.DataFrame, most: int, characters: bool = True) -> "Vocabulary":
        """An n-gram that only one review has is left out."""
        split = all_grams if characters else word_grams
        counts = Counter(gram for each in reviews["sentences"] for gram in set(split(each)))
        repeated = (gram for gram, count in counts.items() if count > 1)
        grams = sorted(repeated, key=lambda gram: (-counts[gram], gram))[:most]
        frequencies = np.array([counts[gram] for gram in grams])
        return cls(grams, (1 + np.log((1 + len(reviews)) / (1 + frequencies))).astype(np.float32))

    def counts(self, reviews: pd.DataFrame) -> sparse.csr_array:
        columns, starts = [], [0]
        for sentences in reviews["sentences"]:
            columns += [self._columns[g] for g in all_grams(sentences) if g in self._columns]
            starts.append(len(columns))
        places = (np.array(each, np.int32) for each in (columns, starts))
        cells = np.ones(len(columns), np.float32), *places
        counts = sparse.csr_array(cells, shape=(len(reviews), len(self.grams)))
        counts.sum_duplicates()
        return counts

    def tf_idf(self, reviews: pd.DataFrame) -> sparse.csr_array:
        """Unit rows, with the logarithm of each count."""
        matrix = self.counts(reviews)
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
    def _columns(self) -> dict[str, int]:
        return {gram: column for column, gram in enumerate(self.grams)}
