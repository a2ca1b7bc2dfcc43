"""A review as one row: its encoding, its TF-IDF, and last its lexicon score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.models.encoders.encoder import spread_of
from crowdvoice.models.nlp.lexicon import token_scores
from crowdvoice.models.nlp.ngrams import Vocabulary
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array, State

MAX_GRAMS = 100_000
# The length of a row's TF-IDF part. Its encoding's is about 1.
GRAMS_LENGTH = 3.0
# Larger, and every source would lean on the lexicon and learn little else.
LEXICON_LENGTH = 0.3


@dataclass(frozen=True)
class Features:
    """Beside a pretrained encoder the lexicon does harm, and its column stays empty."""

    mean: Array
    scale: Array
    vocabulary: Vocabulary
    has_lexicon: bool

    @classmethod
    def of(cls, reviews: pd.DataFrame, encodings: Array, has_lexicon: bool) -> "Features":
        vocabulary = Vocabulary.of(Tokens.of(reviews), MAX_GRAMS)
        return cls(encodings.mean(axis=0), spread_of(encodings), vocabulary, has_lexicon)

    @property
    def dimensions(self) -> int:
        """How many of the first columns are the encoding."""
        return len(self.mean)

    def rows(self, reviews: pd.DataFrame, encodings: Array) -> sparse.csr_array:
        tokens = Tokens.of(reviews)
        lexicon = token_scores(tokens) if self.has_lexicon else np.zeros(len(reviews))
        parts = (
            sparse.csr_array((encodings - self.mean) / self.scale),
            GRAMS_LENGTH * self.vocabulary.tf_idf(tokens),
            sparse.csr_array(LEXICON_LENGTH * lexicon[:, None]),
        )
        return sparse.hstack(parts, format="csr", dtype=np.float32)

    def state(self) -> State:
        arrays = {"mean": self.mean, "scale": self.scale}
        return State(arrays, {"has_lexicon": self.has_lexicon}) | self.vocabulary.state()

    @classmethod
    def from_state(cls, state: State) -> "Features":
        mean, scale = state.arrays["mean"], state.arrays["scale"]
        return cls(mean, scale, Vocabulary.from_state(state), state.values["has_lexicon"])
