"""The paper's search: simulated annealing over weights that are non-negative and sum to 1."""

import math
import random
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import entr

from crowdvoice.models.state import Array

FIRST_TEMPERATURE, LAST_TEMPERATURE, COOLING = 10_000, 0.1, 0.95
STEPS_A_TEMPERATURE = 1000
# Weights move in fiftieths, so most of the 225,000 steps meet a point that is already scored.
UNITS = 50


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
