"""What the neural rivals share: source rows to stop on, and a saved network that predicts."""

from abc import abstractmethod
from collections.abc import Iterable

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from crowdvoice.models.nlp.ngrams import Vocabulary
from crowdvoice.models.sentiment.base import SupervisedMethod
from crowdvoice.models.sentiment.corpus import Corpus
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import export_weights, import_weights, reproducible

HELD_OUT_EVERY, MAX_HELD_OUT_A_SOURCE = 10, 150


class NeuralRival(SupervisedMethod):
    most_grams: int

    @abstractmethod
    def build(self) -> nn.Module:
        """The untrained network for `self.vocabulary`: only the part that predicts."""

    @abstractmethod
    def train(self, corpus: Corpus, device: torch.device, context: Context) -> nn.Module: ...

    @abstractmethod
    def log_odds(self, reviews: pd.DataFrame) -> Tensor: ...

    def learn(self, labelled: pd.DataFrame, unlabelled: pd.DataFrame, context: Context) -> None:
        corpus = Corpus.of(labelled, unlabelled, self.most_grams)
        self.vocabulary = corpus.vocabulary
        with reproducible(context) as device:
            self._load(export_weights(self.train(corpus, device, context), ""))

    def classify(self, reviews: pd.DataFrame) -> Array:
        with torch.no_grad():
            return self.log_odds(reviews).sigmoid().numpy()

    def state(self) -> State:
        return super().state() | self.vocabulary.state() | State(self.weights).under("network")

    def restore(self, state: State) -> None:
        super().restore(state)
        self.vocabulary = Vocabulary.from_state(state)
        self._load(state.part("network").arrays)

    def _load(self, weights: dict[str, Array]) -> None:
        # In double precision, a review's rounded verdict does not depend on its batch.
        self.weights, self.network = weights, self.build().double().eval()
        import_weights(self.network, weights, "")


def hold_out(sources: Iterable[Array]) -> tuple[list[Array], Array]:
    """Each source's rows to learn from, and the rows of all that say when to stop."""
    sources = list(sources)
    held = [at[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY][:MAX_HELD_OUT_A_SOURCE] for at in sources]
    return list(map(np.setdiff1d, sources, held)), np.concatenate(held)
