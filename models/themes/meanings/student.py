"""A student of the transformer that needs no download: a sum of vectors for hashed words."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from crowdvoice.models.nlp.hashed_words import MIXER, HashedWords, stem_of
from crowdvoice.models.state import Array

BUCKET_BITS, TABLE_WIDTH, HIDDEN = 16, 64, 384
# The table is stored in bytes. This is what one of their steps is worth.
TABLE_STEP = 1 / 100


def grams_of(texts: Sequence[str]) -> sparse.csr_array:
    words = HashedWords.of(texts)
    word = words.hashes(str)
    pair = words.earlier(word, 1) * MIXER + word
    return words.bags([word, words.hashes(stem_of), pair], BUCKET_BITS)


def student_encodings(weights: Mapping[str, Array], texts: Sequence[str]) -> Array:
    sums = grams_of(texts) @ (weights["table"] * np.float32(TABLE_STEP))
    hidden = (sums @ weights["hidden.weight"].T + weights["hidden.bias"]).clip(min=0)
    encodings: Array = hidden @ weights["output.weight"].T + weights["output.bias"]
    return encodings
