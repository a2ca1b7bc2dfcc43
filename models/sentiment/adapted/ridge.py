"""The one learner: ridge regression, whose scores keep their scale better than a logistic's."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from crowdvoice.models.state import Array

PENALTY = 4.0
FOLDS = 5


class Linear(NamedTuple):
    """Several linear scores: `weights` has a column for each."""

    weights: Array
    biases: Array

    def scores(self, rows: sparse.csr_array) -> Array:
        scores: Array = rows @ self.weights + self.biases
        return scores

    def of_fold(self, rows: sparse.csr_array, folds: Array) -> Array:
        """Each row's score by the model that did not learn from its fold."""
        return self.scores(rows)[np.arange(len(folds)), folds]

    @classmethod
    def side_by_side(cls, models: list["Linear"]) -> "Linear":
        return cls(*(np.hstack(parts).astype(np.float32) for parts in zip(*models, strict=True)))


def fit_ridge(rows: sparse.csr_array, targets: Array, weights: Array | None = None) -> Linear:
    from sklearn.linear_model import Ridge

    fitted = Ridge(PENALTY, solver="sparse_cg", tol=1e-3).fit(rows, targets, weights)
    return Linear(fitted.coef_[:, None], np.array([fitted.intercept_]))


def fit_folds(rows: sparse.csr_array, targets: Array, weights: Array, folds: Array) -> Linear:
    """A model for each fold, which gives that fold's rows no weight."""
    # A handful of rows may all be in one fold, whose model then has nothing to learn from.
    blank = Linear(np.zeros((rows.shape[1], 1)), np.zeros(1))
    kept = (weights * (folds != fold) for fold in range(FOLDS))
    return Linear.side_by_side([fit_ridge(rows, targets, x) if x.any() else blank for x in kept])


def balancing_weights(labels: Array) -> Array:
    return len(labels) / (2 * np.bincount(labels)[labels])
