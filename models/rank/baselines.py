"""The simple rivals: chance, length, the word centroid and word coverage."""

import numpy as np
import pandas as pd

from crowdvoice.core.hashing import hash_fraction
from crowdvoice.models.interface import Method
from crowdvoice.models.rank.item import Item
from crowdvoice.models.rank.ranker import Ranker, Verdict
from crowdvoice.models.rank.wording import Uses
from crowdvoice.models.state import State
from crowdvoice.models.training import Context


class Chance(Ranker):
    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.seed = context.seed

    def judge(self, item: Item) -> Verdict:
        draws = [hash_fraction(self.seed, *text.words) for text in item.texts]
        return Verdict.without_noise(np.array(draws))

    def state(self) -> State:
        return State(values={"seed": self.seed})

    def restore(self, state: State) -> None:
        self.seed = state.values["seed"]


class Length(Ranker):
    """The more words, the better."""

    def judge(self, item: Item) -> Verdict:
        return Verdict.without_noise(np.array([len(text.words) for text in item.texts]))


class Centroid(Ranker):
    """The cosine with the mean of the item's TF-IDF vectors of words and word pairs."""

    def judge(self, item: Item) -> Verdict:
        uses = Uses.of([text.phrases for text in item.texts])
        weights = 1 + np.log((1 + uses.text_count) / (2 + uses.sum_of_others()))
        unit = weights / np.sqrt(uses.sum_by_text(weights**2))[uses.text]
        return Verdict.without_noise(uses.sum_by_text(unit * (unit + uses.sum_of_others(unit))))


class Coverage(Ranker):
    """The sum, over a text's distinct content words, of the log of how many texts use each."""

    def judge(self, item: Item) -> Verdict:
        uses = Uses.of([text.content for text in item.texts])
        return Verdict.without_noise(uses.sum_by_text(np.log1p(uses.sum_of_others())))
