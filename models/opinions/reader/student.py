"""A student of the transformer that needs no download, and reads a million reviews in minutes.

A word is the sum of small vectors for its hashes, and a filter reads it between its neighbours. A
piece sums its words. One hidden layer reads that beside the next pieces and the whole review.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from crowdvoice.models.nlp.hashed_words import MIXER, HashedWords, buckets_of, stem_of
from crowdvoice.models.nlp.lexicon import valence_of
from crowdvoice.models.nlp.ragged import changes, edges_of
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.scores import PROBABILITIES, probabilities_of
from crowdvoice.models.state import Array

BUCKET_BITS, WORD_WIDTH, FILTERS, PIECE_WIDTH, HIDDEN = 18, 16, 48, 32, 64
# So many reviews' words stay in the processor's cache.
REVIEWS_AT_ONCE = 50
# As in "don 't" and "don`t".
_LOOSE_APOSTROPHE = r"(?: ['’]|[`´])(t|s|ll|ve|re|d|m)\b"


class Inputs(NamedTuple):
    """`buckets` and `piece` have a row for each word, and the others one for each piece."""

    buckets: Array
    piece: Array
    review: Array
    shape: Array

    @classmethod
    def of(cls, pieces: Pieces) -> "Inputs":
        texts = pa.array(pieces.texts, pa.large_string())
        words = HashedWords.of(pc.replace_substring_regex(texts, _LOOSE_APOSTROPHE, r"'\1"))
        word, stem = words.hashes(str), words.hashes(stem_of)
        valence = words.hashes(lambda each: f"valence {round(valence_of(each) / 1.5)}")
        # The pairs with a valence teach negation for words that no lesson had.
        last, second_last = words.earlier(word, 1) * MIXER, words.earlier(word, 2) * MIXER * MIXER
        grams = word, stem, valence, last + word, last + valence, second_last + valence
        shape = np.c_[pieces.opens, pieces.field % 2, np.log(pieces.end - pieces.start) / 3]
        review = changes(pieces.review).cumsum() - 1
        return cls(buckets_of(grams, BUCKET_BITS), words.owner, review, shape.astype(np.float32))

    def part(self, first: int, end: int) -> "Inputs":
        """Some of the pieces, numbered anew."""
        words, review = slice(*self.piece.searchsorted([first, end])), self.review[first:end]
        piece = self.piece[words] - first
        return Inputs(self.buckets[words], piece, review - review[0], self.shape[first:end])


def student_probabilities(weights: Mapping[str, Array], pieces: Pieces) -> Array:
    """`weights` are `unpacked`."""
    inputs, found = Inputs.of(pieces), [np.empty((0, PROBABILITIES), np.float32)]
    firsts = np.unique(inputs.review // REVIEWS_AT_ONCE, return_index=True)[1]
    found += (_logits(weights, inputs.part(a, b)) for a, b in pairwise([*firsts, len(pieces)]))
    return probabilities_of(np.concatenate(found))


def _logits(weights: Mapping[str, Array], inputs: Inputs) -> Array:
    vectors = weights["table"].take(inputs.buckets.T, axis=0).sum(axis=0)
    filtered = _layer(weights, "filter", _between_neighbours(vectors, inputs.piece)).clip(min=0)
    pool = _pool(np.bincount(inputs.piece, minlength=len(inputs.review)), -0.5)
    own = _layer(weights, "piece", np.hstack([pool @ vectors, pool @ filtered])).clip(min=0)
    means = (_pool(np.bincount(inputs.review), -1) @ own)[inputs.review]
    seen = np.hstack([_between_neighbours(own, inputs.review), means, inputs.shape])
    return _layer(weights, "output", _layer(weights, "hidden", seen).clip(min=0))


def _layer(weights: Mapping[str, Array], name: str, rows: Array) -> Array:
    outputs: Array = rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
    return outputs


def _between_neighbours(rows: Array, owner: Array) -> Array:
    """The row before, the row itself and the row after. Another owner's row counts as zeros."""
    seen = np.zeros((len(rows), 3, rows.shape[1]), np.float32)
    seen[1:, 0], seen[:, 1], seen[:-1, 2] = rows[:-1], rows, rows[1:]
    firsts = np.flatnonzero(changes(owner))
    seen[firsts, 0] = seen[firsts - 1, 2] = 0
    return seen.reshape(len(rows), 3 * rows.shape[1])


def _pool(sizes: Array, power: float) -> sparse.csr_array:
    """Sums each run of rows, times its size to this power."""
    weights = sizes.repeat(sizes).astype(np.float32) ** np.float32(power)
    cells = weights, np.arange(len(weights)), edges_of(sizes)
    return sparse.csr_array(cells, (len(sizes), len(weights)))
