"""A student of the transformer that needs no download, and reads a million reviews in minutes.

A piece is the sum of small vectors for its hashed words and word pairs. One hidden layer reads
that beside the neighbouring pieces and the whole review.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from xxhash import xxh64_intdigest

from crowdvoice.models.nlp.lexicon import valence_of
from crowdvoice.models.opinions.pieces import EMOJI, UNSPACED, Pieces
from crowdvoice.models.opinions.scores import probabilities_of
from crowdvoice.models.state import Array

BUCKET_BITS, WIDTH, HIDDEN = 18, 8, 48
# A word's opening stands in for its stem, in any language.
STEM_LETTERS = 5
_MIXER = np.uint64(0x9E3779B97F4A7C15)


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
    lowered = pc.utf8_lower(pa.array(pieces.texts, pa.large_string()))
    spaced = pc.replace_substring_regex(lowered, f"[{UNSPACED}{EMOJI}()]", r" \0 ")
    plain = pc.replace_substring(spaced, "’", "'")
    split = pc.split_pattern_regex(plain, rf"[^\pL\pN\pM'(){EMOJI}]+")
    tokens = pc.list_flatten(split)
    is_word = pc.not_equal(tokens, "")
    piece = pc.list_parent_indices(split).filter(is_word).to_numpy()
    words = tokens.filter(is_word).dictionary_encode()
    names = [
        (word, f"{word[:STEM_LETTERS]}-", f"valence {round(valence_of(word) / 1.5)}")
        for word in words.dictionary.to_pylist()
    ]
    hashes = np.array([[xxh64_intdigest(x.encode()) for x in each] for each in names], np.uint64)
    word, stem, valence = hashes.reshape(-1, 3)[words.indices.to_numpy()].T

    def earlier(by: int) -> Array:
        return np.where(np.roll(piece, by) == piece, np.roll(word, by), 0) * (
            np.arange(len(piece)) >= by
        )

    # The pairs with a valence teach negation for words that no lesson had.
    last, second_last = earlier(1) * _MIXER, earlier(2) * _MIXER * _MIXER
    grams = np.column_stack(
        [word, stem, valence, last + word, last + valence, second_last + valence]
    )
    buckets = (grams * _MIXER >> np.uint64(64 - BUCKET_BITS)).astype(np.int32)
    sizes = np.bincount(piece, minlength=len(pieces))
    values = np.repeat(sizes[piece].astype(np.float32) ** -0.5, grams.shape[1])
    edges = np.append(0, sizes.cumsum()) * grams.shape[1]
    return sparse.csr_array((values, buckets.ravel(), edges), (len(pieces), 2**BUCKET_BITS))
