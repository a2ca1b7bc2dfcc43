"""A student of the transformer that needs no download, and reads a million reviews in minutes.

A piece is the sum of small vectors for its hashed words and word pairs. One hidden layer reads
that beside the neighbouring pieces and the whole review.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from crowdvoice.models.nlp.hashed_words import MIXER, HashedWords, stem_of
from crowdvoice.models.nlp.lexicon import valence_of
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.scores import probabilities_of
from crowdvoice.models.state import Array

BUCKET_BITS, WIDTH, HIDDEN = 18, 8, 48


class Inputs(NamedTuple):
    """`grams` has a row for each piece. Each of the `views` mixes the pieces that one looks at."""

    grams: sparse.csr_array
    views: list[sparse.csr_array]
    shape: Array

    @classmethod
    def of(cls, pieces: Pieces) -> "Inputs":
        count, review = len(pieces), pieces.review
        members = sparse.csr_array(
            (np.ones(count), (review, np.arange(count))), (len(pieces.fields) // 2, count)
        )
        later = np.flatnonzero(np.diff(review) == 0) + 1
        before = sparse.csr_array((np.ones(len(later)), (later, later - 1)), (count, count))
        means = sparse.diags_array(1 / np.diff(pieces.review_edges).clip(min=1)) @ members
        shape = np.c_[pieces.opens, pieces.field % 2, np.log(pieces.end - pieces.start) / 3]
        return cls(_grams(pieces), [before, before.T, members.T, means], shape)

    def around(self, vectors: Array) -> Array:
        """Each piece's vector, its neighbours' and its review's mean, then its `shape`."""
        before, after, spread, means = self.views
        seen = vectors, before @ vectors, after @ vectors, spread @ (means @ vectors), self.shape
        return np.hstack(seen, dtype=np.float32)


def student_probabilities(weights: Mapping[str, Array], pieces: Pieces) -> Array:
    inputs = Inputs.of(pieces)
    seen = inputs.around(inputs.grams @ weights["table"].astype(np.float32))
    hidden = (seen @ weights["hidden.weight"].T + weights["hidden.bias"]).clip(min=0)
    return probabilities_of(hidden @ weights["output.weight"].T + weights["output.bias"])


def _grams(pieces: Pieces) -> sparse.csr_array:
    words = HashedWords.of(pieces.texts)
    word, stem = words.hashes(str), words.hashes(stem_of)
    valence = words.hashes(lambda each: f"valence {round(valence_of(each) / 1.5)}")
    # The pairs with a valence teach negation for words that no lesson had.
    last, second_last = words.earlier(word, 1) * MIXER, words.earlier(word, 2) * MIXER * MIXER
    pairs = last + word, last + valence, second_last + valence
    return words.bags([word, stem, valence, *pairs], BUCKET_BITS)
