"""The two rivals that search for nothing: equal weights, and one source alone."""

import numpy as np

from crowdvoice.core.errors import suggest
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.sentiment.ensemble.base import Ensemble, Target
from crowdvoice.models.sentiment.ensemble.settings import EnsembleSettings
from crowdvoice.models.state import Array


class Equal(Ensemble):
    def weigh(self, target: Target) -> Array:
        return np.full(len(target.sources), 1 / len(target.sources))


class SingleSettings(EnsembleSettings):
    """One source's AE-SCL alone."""

    source: str | None = None
    """Its domain. null: the first by name."""


class Single(Ensemble):
    Settings = SingleSettings

    def weigh(self, target: Target) -> Array:
        names, wanted = list(self.committee.classifiers), self.settings.source
        if wanted not in (None, *names):
            raise UnsuitableError(f"There is no source {wanted!r}. {suggest(wanted, names)}")
        chosen = np.argmax([names[at] == wanted for at in target.sources])
        weights: Array = np.eye(len(target.sources))[chosen]
        return weights
