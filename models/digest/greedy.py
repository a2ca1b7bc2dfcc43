"""Greedy search on TP-CCI's first reward: the rival that shows whether learning helps."""

from pydantic import Field

from crowdvoice.config.section import Section
from crowdvoice.models.digest.document import Document, Selection
from crowdvoice.models.digest.space import VectorPicker


class RewardSettings(Section):
    """Greedy search on TP-CCI's reward."""

    redundancy_weight: float = Field(0.25, ge=0)
    """What resembling the digest costs, against resembling the source. The paper's is 1."""


class Greedy(VectorPicker):
    """Takes the sentence that adds most: its cosine to the source, less those to the digest."""

    Settings = RewardSettings

    def pick(self, document: Document) -> list[int]:
        encoded = self.space.encode(document)
        selection = Selection(document)
        gain = encoded.relevance
        while selection.open.any():
            overlap = encoded.sentences @ encoded.sentences[selection.add_best(gain)]
            gain = gain - self.settings.redundancy_weight * overlap
        return selection.picked
