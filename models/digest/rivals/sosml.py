"""SOSML (Abdi and others, 2018), rebuilt from the short description in TP-CCI's paper.

That calls it unsupervised graph ranking, as this is. Its authors' abstract describes a classifier.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from crowdvoice.config.section import Section
from crowdvoice.models.digest.document import Document
from crowdvoice.models.digest.lexrank import centrality, pick_by_rank
from crowdvoice.models.digest.space import VectorPicker
from crowdvoice.models.nlp.lexicon import token_scores
from crowdvoice.models.state import Array


class SosmlSettings(Section):
    """SOSML."""

    sentiment_weight: float = Field(0.5, ge=0, le=1)
    """How far sentiment decides the graph's edges, and where its walks start."""
    repeat_cosine: float = Field(0.6, ge=0, le=1)
    """A sentence that is nearer than this to a picked one goes to the back."""


class Sosml(VectorPicker):
    Settings = SosmlSettings

    def pick(self, document: Document) -> list[int]:
        return next(self.pick_each([document]))

    def pick_each(self, documents: Sequence[Document]) -> Iterator[list[int]]:
        scores = {each: token_scores(each.tokens) for each in {x.sentences for x in documents}}
        for document in documents:
            similarity = self.space.encode(document).similarity
            valences = scores[document.sentences][document.rows]
            rank = sentiment_rank(similarity, valences, self.settings.sentiment_weight)
            yield pick_by_rank(document, rank, similarity > self.settings.repeat_cosine)


def sentiment_rank(similarity: Array, valences: Array, weight: float) -> Array:
    """PageRank, with weaker edges between opposite verdicts, and more walks from strong ones."""
    is_opposed = np.outer(valences, valences) < 0
    strength = np.abs(valences) + 1e-9
    prior = 1 - weight + weight * strength / strength.mean()
    return centrality(similarity * (1 - weight * is_opposed), prior)
