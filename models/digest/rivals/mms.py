"""MMS (Li and others, 2017) on text alone, rebuilt from short descriptions."""

import numpy as np
from pydantic import Field

from crowdvoice.config.section import Section
from crowdvoice.models.digest.document import Document, Selection
from crowdvoice.models.digest.lexrank import centrality
from crowdvoice.models.digest.space import VectorPicker
from crowdvoice.models.state import Array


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
