"""Exact tests of whether a share differs between two periods, and which results to believe."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, softmax

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Evidence:
    """`least_p` is the smallest p-value that these totals could have given."""

    p_value: float
    least_p: float
    has_risen: bool


def compare(before: Counts, before_of: Counts, after: Counts, after_of: Counts) -> Evidence:
    """Each place is an item, whose totals are held fixed. For one item this is Fisher's test.

    With several, each is compared with itself alone, so a change in their mix is no change.
    """
    totals = before + after
    lowest, highest = np.maximum(totals - before_of, 0), np.minimum(totals, after_of)
    free = np.column_stack([lowest, highest, totals, before_of, after_of])[lowest < highest]
    chances = reduce(np.convolve, (_hypergeometric(*each) for each in free.tolist()), np.ones(1))
    at = int((after - lowest).sum())
    below, above = chances[: at + 1].sum(), chances[at:].sum()
    least = min(chances[0], chances[-1])
    return Evidence(min(1.0, 2 * min(below, above)), min(1.0, 2 * least), bool(above < below))


def threshold(least_ps: list[float], false_alarms: float) -> float:
    """Bonferroni's, among only the tests that could pass it (Tarone, 1990)."""
    ordered, sizes = np.sort(least_ps), np.arange(1, len(least_ps) + 2)
    able = np.searchsorted(ordered, false_alarms / sizes, side="right")
    return float(false_alarms / sizes[able <= sizes][0])


def _hypergeometric(
    lowest: int, highest: int, total: int, before_of: int, after_of: int
) -> NDArray[np.float64]:
    after = np.arange(lowest, highest + 1)
    cells = after, after_of - after, total - after, before_of - total + after
    return np.asarray(softmax(-sum(gammaln(cell + 1) for cell in cells)))
