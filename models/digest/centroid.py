"""Centroid: the sentences nearest to the mean of all the item's sentences."""

from crowdvoice.models.digest.document import Document, pick_by_score
from crowdvoice.models.digest.space import VectorPicker


class Centroid(VectorPicker):
    def pick(self, document: Document) -> list[int]:
        return pick_by_score(document, self.space.encode(document).relevance)
