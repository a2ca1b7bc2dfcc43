"""Turns scores into probabilities for a domain, with its labels or with none."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from crowdvoice.models.state import Array

# A handful of reviews says little of their domain's scale, so some typical ones are added.
TYPICAL_REVIEWS, TYPICAL_SQUARE = 5, 0.3
SHARE_ROUNDS = 25
# Scores are not really two Gaussians, so no more reviews than this outweigh the priors.
EVIDENCE_LIMIT = 300
# Praise varies more than blame: a good review often lists faults.
SPREAD_RATIO = 1.45
# Prior deviations of the offset, and of the logarithms of the half gap, spread and spread ratio.
PRIOR_DEVIATIONS = np.array([0.25, 0.3, 0.25, 0.2])


class Calibration(NamedTuple):
    """log odds = slope * (score - neutral) + the log odds of the domain's positive share."""

    slope: float
    neutral: float
    positive_share: float


def calibrate_unlabelled(scores: Array, sharpness: float) -> Calibration:
    """For a new domain, whose subject shifts every score and whose share of praise is its own.

    Centring would take a happy domain for a shifted one. So the shift is read from where the two
    humps of the scores lie, and the share from how many reviews lie in each.

    Args:
        scores: from a classifier for which 0 is neutral.
        sharpness: the log odds of a score of typical size, where half the reviews are positive.
    """
    size = typical_size(scores)
    share = positive_share(sharpness * scores / size)
    # With one hump nearly empty, the other's shoulder would pass for it.
    offset = size * _midpoint(scores / size, sharpness) * 4 * share * (1 - share)
    slope = sharpness / typical_size(scores - offset)
    return Calibration(slope, offset, positive_share(slope * (scores - offset)))


def positive_share(balanced_log_odds: Array) -> float:
    """By expectation-maximisation (Saerens, Latinne and Decaestecker, 2002)."""
    share = 0.5
    for _ in range(SHARE_ROUNDS):
        share = smoothed_share(expit(balanced_log_odds + logit(share)))
    return share


def smoothed_share(positives: Array) -> float:
    return float(positives.sum() + 1) / (len(positives) + 2)


def typical_size(scores: Array) -> float:
    squares = float(np.square(scores).sum()) + TYPICAL_REVIEWS * TYPICAL_SQUARE
    return float(np.sqrt(squares / (len(scores) + TYPICAL_REVIEWS)))


def fit_balanced(scores: Array, labels: Array) -> tuple[Array, float]:
    """Platt scaling of a column for each score, as if half the reviews were positive."""
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(C=10, class_weight="balanced").fit(scores.astype(float), labels)
    return fitted.coef_[0], float(fitted.intercept_[0])


def _midpoint(scores: Array, sharpness: float) -> float:
    """Halfway between the means of the most probable mixture of two Gaussians."""
    prior = np.array([0, 0, np.log(2 / sharpness), np.log(SPREAD_RATIO)])
    weight = min(1, EVIDENCE_LIMIT / len(scores))

    def cost(guess: Array) -> float:
        half_gap, spread, ratio = np.exp(guess[1:4])
        share = expit(guess[4])
        positive = _gaussian(scores, guess[0] + half_gap, half_gap * spread * ratio**0.5)
        negative = _gaussian(scores, guess[0] - half_gap, half_gap * spread / ratio**0.5)
        # The floor keeps one far score from dragging a hump to it.
        evidence = np.log(share * positive + (1 - share) * negative + 1e-4).sum()
        surprise = np.square((guess[:4] - prior) / PRIOR_DEVIATIONS).sum() - np.log(
            share * (1 - share)
        )
        return float(surprise / 2 - weight * evidence)

    start = [*prior, logit(np.clip((scores > 0).mean(), 0.05, 0.95))]
    return float(minimize(cost, start, method="L-BFGS-B", bounds=[(-6, 6)] * 5).x[0])


def _gaussian(values: Array, mean: float, deviation: float) -> Array:
    density: Array = np.exp(-np.square((values.astype(float) - mean) / deviation) / 2) / deviation
    return density
