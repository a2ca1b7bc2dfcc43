"""The simple rivals: random, length, the word centroid and word coverage."""

import numpy as np

from crowdvoice.core.hashing import hash_fraction
from crowdvoice.models.interface import SeededMethod
from crowdvoice.models.rank.base import Ranker, Verdict
from crowdvoice.models.rank.item import Item
from crowdvoice.models.rank.texts import TermMatrix


class RandomRanker(SeededMethod, Ranker):
    def judge(self, item: Item) -> Verdict:
        draws = [hash_fraction(self.seed, *words) for words in item.texts.words()]
        return Verdict.without_noise(np.array(draws))


class Length(Ranker):
    """The more words, the better."""

    def judge(self, item: Item) -> Verdict:
        return Verdict.without_noise(item.texts.lengths())


class Centroid(Ranker):
    """The cosine with the mean of the item's TF-IDF vectors of words and word pairs."""

    def judge(self, item: Item) -> Verdict:
        matrix = TermMatrix(item.texts.phrases())
        weights = matrix.by_use(1 + np.log((1 + matrix.text_count) / (2 + matrix.others)))
        unit = weights / np.sqrt(matrix.sum_by_text(weights**2))[matrix.text]
        return Verdict.without_noise(
            matrix.sum_by_text(unit * matrix.by_use(matrix.sum_by_term(unit)))
        )


class Coverage(Ranker):
    """The sum, over a text's distinct content words, of the log of how many texts use each."""

    def judge(self, item: Item) -> Verdict:
        matrix = TermMatrix(item.texts.content())
        return Verdict.without_noise(matrix.sum_by_text(matrix.by_use(np.log1p(matrix.others))))
