"""CP-MDA's weights: those under which neighbouring reviews get the most alike verdicts."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.csgraph import laplacian

from crowdvoice.models.sentiment.ensemble.base import Ensemble, Target
from crowdvoice.models.state import Array

NEIGHBOURS = 10


class GraphSmooth(Ensemble):
    """Minimises w'H'LHw: H holds the verdicts in [-1, 1], L is the neighbour graph's Laplacian."""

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
