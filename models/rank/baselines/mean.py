"""The networks' control: their vectors and their score, with weights that nothing learned."""

from typing import Literal

import numpy as np
import pandas as pd

from crowdvoice.config.section import Section
from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.interface import Method
from crowdvoice.models.rank.base import Ranker, Verdict
from crowdvoice.models.rank.item import Item, read_items
from crowdvoice.models.rank.paper.sif import SifSpace, closeness
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Context


class MeanSettings(Section):
    """Closeness to the mean of an item's SIF vectors, with no network."""

    weights: Literal["equal", "length"] = "equal"
    """equal, or length for a mean in which longer answers weigh more."""


class WeightedMean(Ranker):
    Settings = MeanSettings

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        items = list(read_items(pd.concat([labelled, unlabelled])))
        self.space = SifSpace.for_training(items, context)

    def judge(self, item: Item) -> Verdict:
        lengths = item.texts.lengths()
        weights = lengths if self.settings.weights == "length" else np.ones(len(lengths))
        return Verdict.without_noise(closeness(self.space.encode(item.texts.words()), weights))

    def state(self) -> State:
        return self.space.vectors.state()

    def restore(self, state: State) -> None:
        self.space = SifSpace(WordVectors.from_state(state))
