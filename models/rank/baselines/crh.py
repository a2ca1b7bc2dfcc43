"""CRH on SIF vectors: the truth and the sources' weights are each estimated from the other."""

import numpy as np
import pandas as pd

from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.interface import Method
from crowdvoice.models.rank.base import Ranker, Verdict
from crowdvoice.models.rank.item import Item, read_items
from crowdvoice.models.rank.paper.sif import SifSpace, closeness
from crowdvoice.models.rank.reputation import learn_reputations, reputations_of
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context

ROUNDS = 5
LEAST_LOSS = 1e-6


class Crh(Ranker):
    """A source is an author, with their mean loss over items; or else a single answer."""

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        items = list(read_items(pd.concat([labelled, unlabelled])))
        self.space = SifSpace.for_training(items, context)
        signed = [(item, self.space.encode(item.texts.words())) for item in items if item.authors]
        self.losses: dict[str, float] = {}
        for _ in range(ROUNDS):
            judged = [(item, _losses(self._closeness(item, answers))) for item, answers in signed]
            self.losses = learn_reputations(judged, neutral=1.0, neutral_items=0)

    def judge(self, item: Item) -> Verdict:
        return Verdict.without_noise(self._closeness(item, self.space.encode(item.texts.words())))

    def _closeness(self, item: Item, answers: Array) -> Array:
        known = reputations_of(self.losses, item, unknown=np.nan)
        scores = closeness(answers, np.ones(len(answers)))
        for _ in range(ROUNDS):
            losses = np.where(np.isnan(known), _losses(scores), known)
            scores = closeness(answers, -np.log(losses / losses.sum()))
        return scores

    def state(self) -> State:
        return self.space.vectors.state() | State(values={"losses": self.losses})

    def restore(self, state: State) -> None:
        self.space = SifSpace(WordVectors.from_state(state))
        self.losses = state.values["losses"]


def _losses(scores: Array) -> Array:
    """Distances from the truth over their mean, so that items can be compared."""
    distances = (1 - scores).clip(min=LEAST_LOSS)
    return np.asarray(distances / distances.mean())
