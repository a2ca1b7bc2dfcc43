"""Answers as vectors, by smooth inverse frequency, and the paper's test for noise among them."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

import numpy as np

from crowdvoice.core.errors import UserError
from crowdvoice.models.encoders.word_vectors import WordVectors, unit
from crowdvoice.models.rank.item import Item
from crowdvoice.models.rank.paper.vector_file import read_vector_file
from crowdvoice.models.rank.settings import RankSettings
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context

SMOOTHING = 1e-3
# An answer is compared with at most this many others, so that time and memory stay linear.
MAX_COMPARED = 500
MIN_ANSWERS = 3


class SifSpace:
    """`weighted` has each word's vector times a / (a + its frequency), then a row of zeros."""

    def __init__(self, vectors: WordVectors) -> None:
        self.vectors = vectors
        self.dimensions: int = vectors.matrix.shape[1]
        frequencies = vectors.counts / max(vectors.counts.sum(), 1)
        weighted = vectors.matrix * (SMOOTHING / (SMOOTHING + frequencies))[:, None]
        self.weighted = np.vstack([weighted, np.zeros(self.dimensions)]).astype(np.float32)

    @classmethod
    def for_training(cls, items: Sequence[Item], context: Context) -> "SifSpace":
        """Of the file that the options name, or else of the pipeline's vectors."""
        file = cast(RankSettings, context.request.options).vectors
        if file is None:
            return cls(context.vectors())
        counts = Counter(word for item in items for text in item.texts.words() for word in text)
        found = read_vector_file(file, counts)
        if counts.keys().isdisjoint(found):
            raise UserError(f"{file} has no word of these reviews. Name vectors of their language.")
        matrix = np.stack(list(found.values()))
        return cls(WordVectors(list(found), matrix, np.array([counts[word] for word in found])))

    def rows(self, text: list[str]) -> list[int]:
        """Of those of its words that have a vector."""
        return [row for row in map(self.vectors.rows.get, text) if row is not None]

    def encode(self, texts: Sequence[list[str]]) -> Array:
        """Unit vectors; zero for a text with no known word."""
        return unit(np.stack([self.weighted[self.rows(text)].sum(axis=0) for text in texts]))

    def sequences(self, texts: Sequence[list[str]], length: int) -> Array:
        """The weighted vectors of each text's first words, padded with zeros."""
        rows = np.full((len(texts), length), len(self.weighted) - 1)
        for padded, text in zip(rows, texts, strict=True):
            own = self.rows(text)[:length]
            padded[: len(own)] = own
        return self.weighted.take(rows, axis=0)


def find_outliers(answers: Array, distance: float, share: float) -> Array:
    """Answers further than `distance` from `share` of the others. If all are, none is."""
    if len(answers) < MIN_ANSWERS:
        return np.zeros(len(answers), dtype=bool)
    # Texts come in the order of their hashes, so the first are a fair sample.
    compared = answers[:MAX_COMPARED]
    is_far = answers @ compared.T < 1 - distance
    np.fill_diagonal(is_far, False)
    others = len(compared) - (np.arange(len(answers)) < len(compared))
    is_outlier: Array = is_far.sum(axis=1) >= share * others
    return is_outlier & ~is_outlier.all()


def closeness(answers: Array, weights: Array) -> Array:
    """From 0 to 1: each unit vector's cosine with the truth, which is their weighted mean."""
    cosines: Array = answers @ unit(weights @ answers)
    return np.asarray((1 + cosines) / 2).clip(0, 1)
