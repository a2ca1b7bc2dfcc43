"""The paper's objective for the sources' weights, and the same repaired to stay an ensemble."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from crowdvoice.models.sentiment.calibration import fit_balanced
from crowdvoice.models.sentiment.labels import find_sources, labels_of, rarer_count
from crowdvoice.models.sentiment.paper.annealing import anneal, consensus
from crowdvoice.models.sentiment.paper.ensemble import Ensemble, Target
from crowdvoice.models.state import Array
from crowdvoice.models.training.rows import language_of

# In nats a review, for each unit of squared distance from equal weights. A corner then costs more
# than the ln 2 that certainty can gain.
PENALTY = 2.0


class Consistency(Ensemble):
    """The objective as published. Entropy is concave, so its best weights lie at a corner."""

    def weigh(self, target: Target) -> Array:
        return anneal(partial(consensus, target.probabilities), len(target.sources), target.seed)


class Repaired(Ensemble):
    """Confidence counts only as far as it was borne out, and leaving equal weights costs."""

    def study_sources(self, labelled: pd.DataFrame) -> dict[str, Array]:
        """Platt's slope and intercept for each source, on the other sources in its language."""
        log_odds = self.committee.log_odds(self.committee.grams(labelled))
        labels, languages = labels_of(labelled), language_of(labelled)
        fitted = []
        for column, own in enumerate(find_sources(labelled).values()):
            others = np.isin(languages, languages[own])
            others[own] = False
            if rarer_count(labels[others]):
                fitted.append(
                    np.append(*fit_balanced(log_odds[others][:, [column]], labels[others]))
                )
            else:
                fitted.append(np.array([1.0, 0.0]))
        return {"platt": np.array(fitted)}

    def source_probabilities(self, grams: sparse.csr_array) -> Array:
        slopes, intercepts = self.learned["platt"].T
        probabilities: Array = expit(slopes * self.committee.log_odds(grams) + intercepts)
        return probabilities

    def weigh(self, target: Target) -> Array:
        reviews, sources = target.probabilities.shape

        def objective(weights: Array) -> float:
            distance = float(np.square(weights - 1 / sources).sum())
            return consensus(target.probabilities, weights) - PENALTY * int(reviews) * distance

        return anneal(objective, sources, target.seed)
