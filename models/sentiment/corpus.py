"""All the text of a training, as the paper's method and its rivals read it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.nlp.ngrams import Vocabulary
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.labels import find_sources, labels_of
from crowdvoice.models.state import Array


@dataclass(frozen=True)
class Corpus:
    """The labelled reviews, then the others.

    Attributes:
        counts: a row for each review, and a column for each of the vocabulary's n-grams.
        sources: each one's labelled rows.
        source_of: each domain's place among the sources, if it is part of one.
    """

    reviews: pd.DataFrame
    tokens: Tokens
    vocabulary: Vocabulary
    counts: sparse.csr_array
    labels: Array
    sources: dict[str, Array]
    source_of: dict[str, int]

    @classmethod
    def of(cls, labelled: pd.DataFrame, unlabelled: pd.DataFrame, most_grams: int) -> "Corpus":
        reviews = pd.concat([labelled, unlabelled], ignore_index=True)
        tokens = Tokens.of(reviews)
        vocabulary = Vocabulary.of(tokens, most_grams, characters=False)
        if not vocabulary.grams:
            raise UnsuitableError("No two reviews share a word. Give more of them.")
        counts, sources = vocabulary.counts(tokens), find_sources(labelled)
        source_of = {
            str(domain): place
            for place, at in enumerate(sources.values())
            for domain in labelled["domain"].iloc[at].unique()
        }
        return cls(reviews, tokens, vocabulary, counts, labels_of(labelled), sources, source_of)

    @property
    def sides(self) -> Array:
        return sides_of(self.reviews, self.source_of)

    @property
    def is_target(self) -> Array:
        return ~self.reviews["domain"].isin(self.source_of).to_numpy()


def sides_of(reviews: pd.DataFrame, source_of: dict[str, int]) -> Array:
    """Each review's source's place. All other domains are the one target, which comes last."""
    target = max(source_of.values()) + 1
    return np.array([source_of.get(domain, target) for domain in reviews["domain"]], dtype=int)
