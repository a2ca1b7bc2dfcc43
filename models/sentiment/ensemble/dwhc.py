"""DWHC: each review trusts the sources that it most resembles."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from crowdvoice.models.sentiment.ensemble.base import Ensemble, Target
from crowdvoice.models.sentiment.labels import find_sources
from crowdvoice.models.state import Array

SMOOTHING = 0.1
ROUNDS = 20


class DensityWeighted(Ensemble):
    """A review's weights go as w_i * D_i(review), with D_i a multinomial over n-grams.

    The paper searches a grid for w. With no target labels to search on, w is the mixture of the
    sources under which the target's text is likeliest.
    """

    def study_sources(self, labelled: pd.DataFrame) -> dict[str, Array]:
        grams = self.committee.grams(labelled)
        sums = [grams[at].sum(axis=0) for at in find_sources(labelled).values()]
        counts = np.column_stack(sums) + SMOOTHING
        return {"log_density": np.log(counts / counts.sum(axis=0)).astype(np.float32)}

    def weigh(self, target: Target) -> Array:
        densities = target.grams @ self.learned["log_density"][:, target.sources]
        weights = np.ones(len(target.sources))
        for _ in range(ROUNDS):
            weights = _posterior(densities, weights).mean(axis=0)
        return weights

    def review_weights(self, grams: sparse.csr_array, weights: Array) -> Array:
        return _posterior(grams @ self.learned["log_density"], weights)


def _posterior(log_densities: Array, weights: Array) -> Array:
    with np.errstate(divide="ignore"):
        posterior: Array = softmax(log_densities + np.log(weights), axis=1)
    return posterior
