"""LexRank (Erkan and Radev, 2004): a sentence matters if many that matter resemble it."""

from collections import Counter

import numpy as np
from scipy import sparse

from crowdvoice.models.digest.document import Document, Selection
from crowdvoice.models.digest.picker import SentencePicker
from crowdvoice.models.state import Array
from crowdvoice.models.terms import stem

DAMPING = 0.85
ITERATIONS = 50
REPEAT_COSINE = 0.3


class LexRank(SentencePicker):
    """The continuous form: edges weigh the TF-IDF cosine of stemmed content words.

    In a large item the most central sentences all say the same, so repeats go to the back.
    """

    def pick(self, document: Document) -> list[int]:
        vectors = tf_idf([quote.terms for quote in document.quotes])
        similarity = (vectors @ vectors.T).toarray()
        rank, selection = centrality(similarity), Selection(document)
        while selection.open.any():
            is_repeat = similarity[selection.add_best(rank)] > REPEAT_COSINE
            rank = rank - len(rank) * is_repeat
        return selection.picked


def tf_idf(sentences: list[list[str]]) -> sparse.csr_array:
    """A unit row for each sentence's terms, with document frequencies counted among these."""
    columns: dict[str, int] = {}
    cells = Counter(
        (row, columns.setdefault(stem(term), len(columns)))
        for row, sentence in enumerate(sentences)
        for term in sentence
    )
    rows, terms = np.array(list(cells), dtype=int).reshape(-1, 2).T
    weights = np.array(list(cells.values())) * np.log1p(len(sentences) / np.bincount(terms)[terms])
    weights /= np.sqrt(np.bincount(rows, weights**2)[rows])
    return sparse.csr_array((weights, (rows, terms)), shape=(len(sentences), len(columns)))


def centrality(similarity: Array) -> Array:
    """PageRank of the sentence graph. A sentence like no other casts no vote, even for itself."""
    edges = similarity * (1 - np.eye(len(similarity)))
    votes = edges / np.maximum(edges.sum(axis=1, keepdims=True), 1e-12)
    rank = np.ones(len(edges))
    for _ in range(ITERATIONS):
        rank = 1 - DAMPING + DAMPING * (rank @ votes)
    return rank.round(9)
