"""A student of the transformer that needs no download, and reads a million reviews in minutes.

A word is the sum of small vectors for its hashes, and a filter reads it between its neighbours. A
piece sums its words. One hidden layer reads that beside the next pieces and the whole review.

The table of vectors has the buckets that hashes share, then a row for each word of the vocabulary.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from crowdvoice.core.ragged import changes, edges_of
from crowdvoice.models.nlp.hashed_words import MIXER, HashedWords, buckets_of, hashes_of, stem_of
from crowdvoice.models.nlp.layers import linear, rectified
from crowdvoice.models.nlp.lexicon import valence_of
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.scores import PROBABILITIES, probabilities_of
from crowdvoice.models.state import Array
from crowdvoice.models.training.student_weights import unpacked

BUCKET_BITS, WORD_WIDTH, FILTERS, PIECE_WIDTH, HIDDEN = 18, 16, 48, 32, 64
# Among the weights: the sorted keys of the words that have rows of their own.
VOCABULARY = "vocabulary"
# So many reviews' words stay in the processor's cache.
REVIEWS_AT_ONCE = 100
# As in "don 't" and "don`t".
_LOOSE_APOSTROPHE = r"(?: ['’]|[`´])(t|s|ll|ve|re|d|m)\b"


class Inputs(NamedTuple):
    """The table's rows that make up each word's vector, and where the words and pieces stand.

    Attributes:
        own: a column for each distinct word, with the rows that it has wherever it stands.
        pairs: a column for each word, with the rows that it has with the words before it.
        word: for each word, its column in `own`. `piece` has its piece's number.
        review: for each piece, its review's number. `shape` has a row for each piece.
    """

    own: Array
    pairs: Array
    word: Array
    piece: Array
    review: Array
    shape: Array

    @classmethod
    def of(cls, pieces: Pieces, vocabulary: Array) -> "Inputs":
        words = words_of(pieces)
        spelling, stem = hashes_of(words.distinct), hashes_of(map(stem_of, words.distinct))
        valence = _valence_hashes(words.distinct)
        own = buckets_of(np.stack([spelling, stem, valence]), BUCKET_BITS)
        keys = keys_of(spelling)
        places = vocabulary.searchsorted(keys).clip(max=len(vocabulary) - 1)
        own[0] = np.where(vocabulary[places] == keys, 2**BUCKET_BITS + places, own[0])
        shape = np.c_[pieces.opens, pieces.field % 2, np.log(pieces.end - pieces.start) / 3]
        review = changes(pieces.review).cumsum() - 1
        pairs = buckets_of(_pairs(words, spelling[words.word], valence[words.word]), BUCKET_BITS)
        return cls(own, pairs, words.word, words.owner, review, shape.astype(np.float32))

    def parts(self) -> Iterator["Inputs"]:
        """A few reviews each, numbered anew."""
        edges = np.append(np.flatnonzero(changes(self.review // REVIEWS_AT_ONCE)), len(self.review))
        word_edges = self.piece.searchsorted(edges.astype(self.piece.dtype))
        for (first, end), (first_word, end_word) in zip(
            pairwise(edges.tolist()), pairwise(word_edges.tolist()), strict=True
        ):
            words, review = slice(first_word, end_word), self.review[first:end]
            of_words = self.pairs[:, words], self.word[words], self.piece[words] - first
            yield Inputs(self.own, *of_words, review - review[0], self.shape[first:end])


def words_of(pieces: Pieces) -> HashedWords:
    texts = pa.array(pieces.texts, pa.large_string())
    return HashedWords.of(pc.replace_substring_regex(texts, _LOOSE_APOSTROPHE, r"'\1"))


def keys_of(hashes: Array) -> Array:
    """Half of a word's hash is enough to tell it from the others."""
    return hashes.astype(np.uint32)


def _valence_hashes(words: Sequence[str]) -> Array:
    valences = np.fromiter(map(valence_of, words), float)
    levels, places = np.unique(np.rint(valences / 1.5).astype(int), return_inverse=True)
    return hashes_of(f"valence {each}" for each in levels)[places]


def _pairs(words: HashedWords, spelling: Array, valence: Array) -> Array:
    """The pairs with a valence teach negation for words that no lesson had."""
    mixed = spelling * MIXER
    last, second_last = words.earlier(mixed, 1), words.earlier(mixed * MIXER, 2)
    return np.stack([last + spelling, last + valence, second_last + valence])


def unpack_student(stored: Mapping[str, Array]) -> tuple[dict[str, Array], Array]:
    """Its weights and its vocabulary."""
    weights = {name: each for name, each in stored.items() if name != VOCABULARY}
    return unpacked(weights), stored[VOCABULARY]


def student_probabilities(weights: Mapping[str, Array], vocabulary: Array, pieces: Pieces) -> Array:
    inputs, found = Inputs.of(pieces, vocabulary), [np.empty((0, PROBABILITIES), np.float32)]
    own = weights["table"].take(inputs.own, axis=0).sum(axis=0)
    found += (_logits(weights, own, each) for each in inputs.parts())
    return probabilities_of(np.concatenate(found))


def _logits(weights: Mapping[str, Array], own_vectors: Array, inputs: Inputs) -> Array:
    vectors = own_vectors.take(inputs.word, axis=0)
    for rows in inputs.pairs:
        vectors += weights["table"].take(rows, axis=0)
    filtered = rectified(weights, "filter", _between_neighbours(vectors, inputs.piece))
    pool = _pool(np.bincount(inputs.piece, minlength=len(inputs.review)), -0.5)
    own = rectified(weights, "piece", np.hstack([pool @ vectors, pool @ filtered]))
    means = (_pool(np.bincount(inputs.review), -1) @ own)[inputs.review]
    seen = np.hstack([_between_neighbours(own, inputs.review), means, inputs.shape])
    return linear(weights, "output", rectified(weights, "hidden", seen))


def _between_neighbours(rows: Array, owner: Array) -> Array:
    """The row before, the row itself and the row after. Another owner's row counts as zeros."""
    seen = np.empty((len(rows), 3, rows.shape[1]), np.float32)
    seen[1:, 0], seen[:, 1], seen[:-1, 2] = rows[:-1], rows, rows[1:]
    firsts = np.flatnonzero(changes(owner))
    seen[firsts, 0] = seen[firsts - 1, 2] = 0
    return seen.reshape(len(rows), 3 * rows.shape[1])


def _pool(sizes: Array, power: float) -> sparse.csr_array:
    """Sums each run of rows, times its size to this power."""
    weights = sizes.repeat(sizes).astype(np.float32) ** np.float32(power)
    cells = weights, np.arange(len(weights)), edges_of(sizes)
    return sparse.csr_array(cells, (len(sizes), len(weights)))
