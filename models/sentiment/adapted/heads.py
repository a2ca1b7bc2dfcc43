"""A domain's last step: from the sources' scores, and a model of its own, to log odds.

The domain's own model is fitted once for each fold of the text hashes, and a review is always
scored by the one that never saw it. So no review confirms its own guess, or its own stars.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from crowdvoice.models.sentiment.adapted.ridge import Linear, balancing_weights, fit_folds
from crowdvoice.models.sentiment.calibration import calibrate_unlabelled, fit_balanced
from crowdvoice.models.state import Array, State

SELF_TRAINING_ROUNDS = 2
# The most that self-training weighs, and the reviews of the rarer kind that earn it half of that.
OWN_WEIGHT, HALF_WEIGHT_REVIEWS = 0.5, 30
SMALLEST_SPREAD = 1e-4


@dataclass(frozen=True)
class Domain:
    """A domain's training rows, their folds, and their scores by each source."""

    rows: sparse.csr_array
    folds: Array
    source_scores: Array


@dataclass(frozen=True)
class Head:
    """log odds = source scores @ mix + own score + bias, as if half the domain were positive.

    `own_share` is only for the report.
    """

    mix: Array
    bias: float
    own: Linear | None = None
    own_share: float = 0.0

    def log_odds(self, domain: Domain) -> Array:
        own = self.own.of_fold(domain.rows, domain.folds) if self.own else 0.0
        log_odds: Array = (domain.source_scores * self.mix).sum(axis=1) + own + self.bias
        return log_odds

    def state(self) -> State:
        values = {"mix": self.mix.tolist(), "bias": self.bias, "own_share": self.own_share}
        return State(self.own._asdict() if self.own else {}, values)

    @classmethod
    def from_state(cls, state: State) -> "Head":
        own = Linear(**state.arrays) if state.arrays else None
        return cls(
            np.array(state.values["mix"]), state.values["bias"], own, state.values["own_share"]
        )


def calibrated_head(domain: Domain, weights: Array, sharpness: float) -> Head:
    calibration = calibrate_unlabelled(domain.source_scores @ weights, sharpness)
    return Head(calibration.slope * weights, -calibration.slope * calibration.neutral)


def self_trained_head(domain: Domain, weights: Array, sharpness: float) -> Head:
    """Learns the domain's own wording from the sources' guesses."""
    start = domain.source_scores @ weights
    first = calibrate_unlabelled(start, sharpness)
    head = Head(first.slope * weights, -first.slope * first.neutral)
    positive_share = first.positive_share
    for _ in range(SELF_TRAINING_ROUNDS):
        guesses = expit(head.log_odds(domain) + logit(positive_share))
        own = fit_folds(domain.rows, np.sign(guesses - 0.5), np.ones(len(guesses)), domain.folds)
        scores = own.of_fold(domain.rows, domain.folds)
        if scores.std() < SMALLEST_SPREAD:
            break
        rarer = min(guesses.sum(), (1 - guesses).sum())
        share = float(OWN_WEIGHT * rarer / (rarer + HALF_WEIGHT_REVIEWS))
        # The own scores take the mean and spread of the sources', so guesses cannot run away.
        scale = share * start.std() / scores.std()
        shift = float(share * start.mean() - scale * scores.mean() - first.neutral)
        blend = calibrate_unlabelled((1 - share) * start + scale * scores + shift, sharpness)
        bias, positive_share = blend.slope * (shift - blend.neutral), blend.positive_share
        head = Head(
            blend.slope * (1 - share) * weights, bias, _scaled(own, blend.slope * scale), share
        )
    return head


def supervised_head(domain: Domain, weights: Array, labels: Array) -> Head:
    """For a domain with labels: they weigh its own model against the other sources."""
    own = fit_folds(domain.rows, 2.0 * labels - 1, balancing_weights(labels), domain.folds)
    scores = np.column_stack(
        [domain.source_scores @ weights, own.of_fold(domain.rows, domain.folds)]
    )
    slopes, intercept = fit_balanced(scores, labels)
    pull = np.abs(slopes) * scores.std(axis=0) + 1e-9
    return Head(
        slopes[0] * weights, intercept, _scaled(own, slopes[1]), float(pull[1] / pull.sum())
    )


def _scaled(model: Linear, factor: float) -> Linear:
    return Linear(*(part * np.float32(factor) for part in model))
