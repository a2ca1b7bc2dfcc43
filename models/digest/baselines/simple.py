"""The baselines that learn nothing but word vectors: random, lead, centroid and greedy."""

import numpy as np

from crowdvoice.core.hashing import hash_fraction
from crowdvoice.models.digest.base import SentencePicker
from crowdvoice.models.digest.document import Document, Selection, pick_by_score
from crowdvoice.models.digest.paper.settings import RewardSettings
from crowdvoice.models.digest.sentence_vectors import VectorPicker
from crowdvoice.models.interface import SeededMethod


class RandomPicker(SeededMethod, SentencePicker):
    def pick(self, document: Document) -> list[int]:
        # A hash, not a generator: the draw must not depend on which items came before.
        draws = [hash_fraction(self.seed, quote.text) for quote in document.quotes]
        return pick_by_score(document, np.array(draws))


class Lead(SentencePicker):
    """Every review's first sentence, oldest review first, then every second sentence."""

    def pick(self, document: Document) -> list[int]:
        return pick_by_score(document, -document.sentences.position[document.rows])


class Centroid(VectorPicker):
    """The sentences nearest to the mean of all the item's sentences."""

    def pick(self, document: Document) -> list[int]:
        return pick_by_score(document, self.space.encode(document).relevance)


class Greedy(VectorPicker):
    """Greedy search on TP-CCI's first reward, which shows whether learning helps.

    It takes the sentence that adds most: its cosine to the source, less those to the digest.
    """

    Settings = RewardSettings

    def pick(self, document: Document) -> list[int]:
        encoded = self.space.encode(document)
        selection = Selection(document)
        gain = encoded.relevance
        while selection.open.any():
            overlap = encoded.sentences @ encoded.sentences[selection.add_best(gain)]
            gain = gain - self.settings.redundancy_weight * overlap
        return selection.picked
