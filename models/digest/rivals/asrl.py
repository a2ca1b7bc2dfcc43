"""ASRL (Ryang and Abekawa, 2012), rebuilt from short descriptions: TD(λ) on a TF-IDF reward."""

import numpy as np

from crowdvoice.models.digest.document import Document
from crowdvoice.models.digest.rivals.temporal_difference import Game, TdPicker, top_terms
from crowdvoice.models.digest.tf_idf import tf_idf_of
from crowdvoice.models.encoders.word_vectors import unit

RELEVANCE_SHARE = 0.9
POSITION_WEIGHT = 0.1


class Asrl(TdPicker):
    """A sentence is relevant if it resembles the source, and comes early in its review."""

    def game(self, document: Document) -> Game:
        vectors = tf_idf_of(document)
        earliness = 1 / (1 + document.sentences.position[document.rows])
        relevance = vectors @ unit(vectors.sum(axis=0)) + POSITION_WEIGHT * earliness
        similarity = np.triu((vectors @ vectors.T).toarray(), k=1)

        def reward(picked: list[int]) -> float:
            redundancy = similarity[np.ix_(picked, picked)].sum()
            gain = RELEVANCE_SHARE * relevance[picked].sum()
            return float(gain - (1 - RELEVANCE_SHARE) * redundancy)

        amounts = np.column_stack([document.costs / document.room, earliness])
        return Game(document, top_terms(vectors), amounts, reward)
