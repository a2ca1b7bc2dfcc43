"""Fits a rank method on the text that is to be ranked, as the command does."""

from dataclasses import dataclass

import pandas as pd

from crowdvoice.bench.fitting import System, context_for, request_for
from crowdvoice.config.stages import EmbedSettings
from crowdvoice.core.files import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.word_vectors import WordVectors, train_vectors
from crowdvoice.models.interface import Predictor

RANK = CAPABILITIES["rank"]
# The other methods draw nothing by lot.
SEEDS = {"random": 10, "paper": 3, "bigru": 3, "cnn": 3, "nn": 3}


def seeds_of(method: str) -> range:
    return range(SEEDS.get(method, 1))


@dataclass(frozen=True)
class Trainer:
    """All systems and seeds share its word vectors."""

    answers: pd.DataFrame
    vectors: WordVectors

    @classmethod
    def of(cls, answers: pd.DataFrame) -> "Trainer":
        return cls(answers, train_vectors(answers, EmbedSettings(), seed=0))

    def fit(self, system: System, seed: int) -> Predictor:
        request = request_for(RANK)
        context = context_for(request, lambda: self.vectors, seed)
        model = system.fit(RANK, self.answers[:0], self.answers, context)
        return lambda rows: to_frame(model.predict(rows, request))
