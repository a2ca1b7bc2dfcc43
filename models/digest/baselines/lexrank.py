"""LexRank (Erkan and Radev, 2004): a sentence matters if many that matter resemble it."""

import numpy as np

from crowdvoice.models.digest.base import SentencePicker
from crowdvoice.models.digest.document import Document, Selection
from crowdvoice.models.digest.tf_idf import tf_idf_of
from crowdvoice.models.state import Array

DAMPING = 0.85
ITERATIONS = 50
REPEAT_COSINE = 0.3


class LexRank(SentencePicker):
    """The continuous form: edges weigh the TF-IDF cosine of stemmed content words.

    In a large item the most central sentences all say the same, so repeats go to the back.
    """

    def pick(self, document: Document) -> list[int]:
        vectors = tf_idf_of(document)
        similarity = (vectors @ vectors.T).toarray()
        return pick_by_rank(document, centrality(similarity), similarity > REPEAT_COSINE)


def pick_by_rank(document: Document, rank: Array, repeats: Array) -> list[int]:
    """The highest ranks that fit. A sentence that repeats a picked one goes to the back."""
    selection = Selection(document)
    while selection.open.any():
        rank = rank - len(rank) * repeats[selection.add_best(rank)]
    return selection.picked


def centrality(similarity: Array, prior: Array | float = 1.0) -> Array:
    """PageRank of the sentence graph. A sentence like no other casts no vote, even for itself.

    `prior` is where a walk starts anew, and has a mean of 1.
    """
    edges = similarity * (1 - np.eye(len(similarity)))
    votes = edges / np.maximum(edges.sum(axis=1, keepdims=True), 1e-12)
    rank = np.ones(len(edges))
    for _ in range(ITERATIONS):
        rank = (1 - DAMPING) * prior + DAMPING * (rank @ votes)
    return rank.round(9)
