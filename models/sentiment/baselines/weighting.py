"""Other ways to weigh the paper's source classifiers: equally, one alone, CP-MDA and DWHC."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.csgraph import laplacian
from scipy.special import softmax

from crowdvoice.core.errors import suggest
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.sentiment.labels import find_sources
from crowdvoice.models.sentiment.paper.ensemble import Ensemble, Target
from crowdvoice.models.sentiment.paper.settings import EnsembleSettings
from crowdvoice.models.state import Array

NEIGHBOURS = 10
SMOOTHING = 0.1
ROUNDS = 20


class Equal(Ensemble):
    def weigh(self, target: Target) -> Array:
        return np.full(len(target.sources), 1 / len(target.sources))


class SingleSettings(EnsembleSettings):
    """One source's AE-SCL alone."""

    source: str | None = None
    """The domain that it learns from. null takes the first by name."""


class Single(Ensemble):
    Settings = SingleSettings

    def weigh(self, target: Target) -> Array:
        names, wanted = list(self.committee.classifiers), self.settings.source
        if wanted not in (None, *names):
            raise UnsuitableError(f"There is no source {wanted!r}. {suggest(wanted, names)}")
        chosen = np.argmax([names[at] == wanted for at in target.sources])
        weights: Array = np.eye(len(target.sources))[chosen]
        return weights


class GraphSmooth(Ensemble):
    """CP-MDA: the weights under which neighbouring reviews get the most alike verdicts.

    They minimise w'H'LHw: H holds the verdicts in [-1, 1], L is the neighbour graph's Laplacian.
    """

    def weigh(self, target: Target) -> Array:
        from sklearn.neighbors import kneighbors_graph

        reviews, sources = target.probabilities.shape
        equal = np.full(sources, 1 / sources)
        if reviews <= NEIGHBOURS:
            return equal
        nearest = kneighbors_graph(target.grams, NEIGHBOURS, metric="cosine")
        verdicts = 2 * target.probabilities - 1
        roughness = verdicts.T @ (laplacian(nearest.maximum(nearest.T), normed=True) @ verdicts)
        found = minimize(
            lambda weights: weights @ roughness @ weights / reviews,
            equal,
            method="SLSQP",
            bounds=[(0, 1)] * sources,
            constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
            tol=1e-10,
        )
        weights: Array = found.x.clip(min=0)
        return weights


class DensityWeighted(Ensemble):
    """DWHC: each review trusts the sources that it most resembles.

    A review's weights go as w_i * D_i(review), with D_i a multinomial over n-grams.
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
