"""Caps-Truth as a rank method, and its rivals' base. See docs/papers/caps-truth.md.

torch is imported on use, so that reading settings stays quick.
"""

from abc import abstractmethod
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.interface import Method
from crowdvoice.models.rank.base import Ranker, Verdict
from crowdvoice.models.rank.item import Item, read_items
from crowdvoice.models.rank.paper.settings import CapsTruthSettings, TruthSettings
from crowdvoice.models.rank.paper.sif import SifSpace, closeness, find_outliers
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context

if TYPE_CHECKING:
    from torch import nn


class TruthNetwork(Ranker):
    """A network weighs the answers, and each scores by its closeness to their weighted mean."""

    Settings = TruthSettings

    @abstractmethod
    def build(self, dimensions: int) -> "nn.Module": ...

    def find_noise(self, answers: Array) -> Array:
        return np.zeros(len(answers), dtype=bool)

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        from crowdvoice.models.rank.paper.network import train
        from crowdvoice.models.training.torch_support import reproducible

        items = list(read_items(pd.concat([labelled, unlabelled])))
        self.space = SifSpace.for_training(items, context)
        denoised = [
            item.texts[~self.find_noise(self.space.encode(item.texts.words()))] for item in items
        ]
        with reproducible(context) as device:
            network = self.build(self.space.dimensions).to(device)
            train(network, denoised, self.space, self.settings, context)
        self.network = network.cpu().eval()

    def judge(self, item: Item) -> Verdict:
        from crowdvoice.models.rank.paper.network import credibilities
        from crowdvoice.models.training.torch_support import one_thread

        words = item.texts.words()
        answers = self.space.encode(words)
        is_noise = self.find_noise(answers)
        weights = np.zeros(len(answers))
        with one_thread():
            kept = list(compress(words, ~is_noise))
            weights[~is_noise] = credibilities(self.network, kept, self.space)
        return Verdict(closeness(answers, weights), is_noise)

    def state(self) -> State:
        from crowdvoice.models.training.torch_support import export_weights

        return self.space.vectors.state() | State(export_weights(self.network, "network."))

    def restore(self, state: State) -> None:
        from crowdvoice.models.training.torch_support import import_weights

        self.space = SifSpace(WordVectors.from_state(state))
        self.network = self.build(self.space.dimensions).eval()
        import_weights(self.network, state.arrays, "network.")


class CapsTruth(TruthNetwork):
    Settings = CapsTruthSettings

    def build(self, dimensions: int) -> "nn.Module":
        from crowdvoice.models.rank.paper.network import CapsuleNetwork

        return CapsuleNetwork(dimensions, self.settings.capsules)

    def find_noise(self, answers: Array) -> Array:
        return find_outliers(answers, self.settings.noise_distance, self.settings.noise_share)
