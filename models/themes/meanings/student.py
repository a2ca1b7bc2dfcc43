"""A student of the transformer that needs no download: a sum of vectors for hashed words."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from crowdvoice.models.nlp.hashed_words import MIXER, HashedWords, stem_of
from crowdvoice.models.nlp.layers import linear, rectified
from crowdvoice.models.state import Array

BUCKET_BITS, TABLE_WIDTH, HIDDEN = 16, 64, 384
# So many texts' hidden layers stay in the processor's cache.
TEXTS_AT_ONCE = 256


def grams_of(texts: Sequence[str]) -> sparse.csr_array:
    words = HashedWords.of(texts)
    word = words.hashes(str)
    pair = words.earlier(word, 1) * MIXER + word
    return words.bags([word, words.hashes(stem_of), pair], BUCKET_BITS)


def student_encodings(weights: Mapping[str, Array], texts: Sequence[str]) -> Array:
    """`weights` are `unpacked`."""
    sums = grams_of(texts) @ weights["table"]
    encodings = np.empty((len(texts), len(weights["output.bias"])), np.float32)
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        own = slice(start, start + TEXTS_AT_ONCE)
        encodings[own] = linear(weights, "output", rectified(weights, "hidden", sums[own]))
    return encodings
