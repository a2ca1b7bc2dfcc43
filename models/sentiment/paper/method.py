"""The paper's objective for the sources' weights, its repair, and the annealing that searches."""

import math
import random
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import entr, expit

from crowdvoice.models.sentiment.calibration import fit_balanced
from crowdvoice.models.sentiment.labels import find_sources, labels_of, rarer_count
from crowdvoice.models.sentiment.paper.ensemble import Ensemble, Target
from crowdvoice.models.state import Array
from crowdvoice.models.training.rows import language_of

# In nats a review, for each unit of squared distance from equal weights. A corner then costs more
# than the ln 2 that certainty can gain.
PENALTY = 2.0
FIRST_TEMPERATURE, LAST_TEMPERATURE, COOLING = 10_000, 0.1, 0.95
STEPS_A_TEMPERATURE = 1000
# Weights move in fiftieths, so most of the 225,000 steps meet a point that is already scored.
UNITS = 50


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


def consensus(probabilities: Array, weights: Array) -> float:
    """Minus the summed entropy of the weighted mean. `probabilities` has a column a source."""
    mean = (probabilities @ weights).clip(0, 1)
    return -float((entr(mean) + entr(1 - mean)).sum())


def anneal(objective: Callable[[Array], float], sources: int, seed: int) -> Array:
    """The best weights met. A step moves a random part of one source's weight to another."""
    if sources == 1:
        return np.ones(1)
    score = cache(lambda units: objective(np.array(units) / UNITS))
    draw = random.Random(seed).random
    current = best = tuple((UNITS + at) // sources for at in range(sources))
    temperature = float(FIRST_TEMPERATURE)
    while temperature > LAST_TEMPERATURE:
        for _ in range(STEPS_A_TEMPERATURE):
            giver = int(draw() * sources)
            taker = (giver + 1 + int(draw() * (sources - 1))) % sources
            moved, units = int(draw() * (current[giver] + 1)), list(current)
            units[giver] -= moved
            units[taker] += moved
            gain = score(tuple(units)) - score(current)
            if gain >= 0 or draw() < math.exp(gain / temperature):
                current = tuple(units)
                best = current if score(current) > score(best) else best
        temperature *= COOLING
    return np.array([units / UNITS for units in best])
