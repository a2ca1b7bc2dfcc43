"""Sentences as vectors, for TP-CCI and the methods that it is compared with."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdvoice.core.hashing import hash_text
from crowdvoice.models.digest.base import SentencePicker
from crowdvoice.models.digest.document import Document
from crowdvoice.models.encoders.word_vectors import WordVectors, unit
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.terms import stem
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context


@dataclass(frozen=True)
class Encoded:
    """A document's unit sentence vectors, and the unit vector of the whole source."""

    sentences: Array
    source: Array

    @property
    def relevance(self) -> Array:
        """cos(sentence, source) for each sentence."""
        return self.sentences @ self.source

    @property
    def similarity(self) -> Array:
        """The cosine of each two sentences, or 0 if that is negative."""
        return (self.sentences @ self.sentences.T).clip(min=0)


class SentenceSpace:
    """A sentence is the mean of its content words' skip-gram vectors.

    Two departures from the paper. The mean word vector is subtracted, since otherwise every two
    sentences have a cosine near 1. And each word's vector is mixed with a fixed random one for its
    stem, so that sharing a word counts even where training saw little or nothing of it.
    """

    def __init__(self, vectors: WordVectors) -> None:
        self.vectors = vectors
        self.dimensions: int = vectors.matrix.shape[1]
        centred = vectors.matrix - vectors.matrix.sum(axis=0) / max(len(vectors.words), 1)
        self._matrix = unit(centred)
        self._mixed: dict[str, Array] = {}

    def encode(self, document: Document) -> Encoded:
        sums = np.zeros((len(document.quotes), self.dimensions), dtype=np.float32)
        for row, quote in enumerate(document.quotes):
            for term in quote.terms:
                sums[row] += self.vector(term)
        sentences = unit(sums)
        return Encoded(sentences, unit(sentences.mean(axis=0)))

    def vector(self, word: str) -> Array:
        if word not in self._mixed:
            row = self.vectors.rows.get(word)
            own = _random_vector(stem(word), self.dimensions)
            self._mixed[word] = own if row is None else unit(own + self._matrix[row])
        return self._mixed[word]


class VectorPicker(SentencePicker):
    """A digest method that carries its own copy of the word vectors."""

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.space = SentenceSpace(context.vectors())

    def state(self) -> State:
        return self.space.vectors.state()

    def restore(self, state: State) -> None:
        self.space = SentenceSpace(WordVectors.from_state(state))


def _random_vector(word: str, dimensions: int) -> Array:
    # RandomState's stream is frozen across NumPy versions, as a saved model needs.
    generator = np.random.RandomState(int(hash_text(word)[:8], 16))
    return unit(generator.standard_normal(dimensions).astype(np.float32))
