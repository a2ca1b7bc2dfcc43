"""MMS (Li and others, 2017) on text alone, and SOSML (Abdi and others, 2018).

Both are rebuilt from short descriptions. TP-CCI's paper calls SOSML unsupervised graph ranking, as
this is. Its authors' abstract describes a classifier.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from crowdvoice.config.section import Section
from crowdvoice.models.digest.baselines.lexrank import centrality, pick_by_rank
from crowdvoice.models.digest.document import Document, Selection
from crowdvoice.models.digest.sentence_vectors import VectorPicker
from crowdvoice.models.nlp.lexicon import token_scores
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request


class MmsSettings(Section):
    """MMS-text."""

    redundancy_weight: float = Field(0.3, ge=0)
    """What a cosine between two of the digest's sentences costs. The mean salience is 1."""
    cost_exponent: float = Field(0.1, ge=0)
    """A sentence's gain is divided by its length to this power."""


class MmsText(VectorPicker):
    """Budgeted greedy search for salience, which is PageRank over cosines, less redundancy."""

    Settings = MmsSettings

    def pick(self, document: Document) -> list[int]:
        similarity = self.space.encode(document).similarity
        return budgeted_greedy(document, centrality(similarity), similarity, self.settings)


def budgeted_greedy(
    document: Document, salience: Array, similarity: Array, settings: MmsSettings
) -> list[int]:
    selection, gain = Selection(document), salience
    scale = np.power(document.costs, settings.cost_exponent)
    while selection.open.any():
        gain = gain - settings.redundancy_weight * similarity[selection.add_best(gain / scale)]
    return selection.picked


class SosmlSettings(Section):
    """SOSML."""

    sentiment_weight: float = Field(0.5, ge=0, le=1)
    """How far sentiment decides the graph's edges, and where its walks start."""
    repeat_cosine: float = Field(0.6, ge=0, le=1)
    """A sentence that is nearer than this to a picked one goes to the back."""


class Sosml(VectorPicker):
    Settings = SosmlSettings

    def pick(self, document: Document) -> list[int]:
        return next(self._pick_together([document]))

    def pick_each(self, documents: Sequence[Document], request: Request) -> Iterator[list[int]]:
        return self._pick_together(documents)

    def _pick_together(self, documents: Sequence[Document]) -> Iterator[list[int]]:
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
