"""A student of the pretrained encoder: a vector for each word and word pair.

A sentence sums those by TF-IDF, and a text sums its sentences over the root of their number.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.core.ragged import owners
from crowdvoice.models.nlp.lexicon import token_scores
from crowdvoice.models.nlp.negation import lexicon_scope
from crowdvoice.models.nlp.ngrams import Vocabulary
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Request

# No token has a capital, so none can be taken for a marked one.
NEGATED_MARK = "N"


@dataclass(frozen=True)
class Student:
    """`table` has a row for each column of `student_features`."""

    teacher: str
    vocabulary: Vocabulary
    table: Array

    @property
    def name(self) -> str:
        return f"student of {self.teacher}"

    def encode(self, reviews: pd.DataFrame, request: Request) -> Array:
        tokens = Tokens.of(reviews)
        sentences = student_features(self.vocabulary, student_view(tokens)) @ self._single_precision
        edges = tokens.review_edges
        weights = (np.diff(edges)[owners(edges)] ** -0.5).astype(np.float32)
        cells = weights, np.arange(len(weights)), edges
        encodings: Array = sparse.csr_array(cells, shape=(len(reviews), len(weights))) @ sentences
        return encodings

    def topics(self, encodings: Array) -> Array:
        return encodings

    def state(self) -> State:
        return State({"table": self.table}, {"teacher": self.teacher}) | self.vocabulary.state()

    @classmethod
    def from_state(cls, state: State) -> "Student":
        return cls(state.values["teacher"], Vocabulary.from_state(state), state.arrays["table"])

    @cached_property
    def _single_precision(self) -> Array:
        return self.table.astype(np.float32)


class View(NamedTuple):
    """Each sentence as a review, with its negated words marked, and its lexicon score."""

    tokens: Tokens
    lexicon: Array


def student_view(tokens: Tokens) -> View:
    alone = replace(tokens, review_edges=np.arange(len(tokens.sentence_edges)))
    words = [*alone.words, *(NEGATED_MARK + word for word in alone.words)]
    word = alone.word + len(alone.words) * lexicon_scope(alone)[1]
    return View(replace(alone, words=words, word=word), token_scores(alone))


def student_features(vocabulary: Vocabulary, view: View) -> sparse.csr_array:
    """The last is the lexicon's score, which knows words that no lesson had."""
    parts = vocabulary.tf_idf(view.tokens), sparse.csr_array(view.lexicon[:, None])
    return sparse.hstack(parts, format="csr", dtype=np.float32)
