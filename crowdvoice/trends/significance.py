"""Exact tests of whether a share differs between two periods, and which results to believe."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln

Counts = NDArray[np.int64]
Probabilities = NDArray[np.float64]
NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Evidence:
    """An entry for each test. `least_p` is the smallest p-value that its totals could give."""

    p_value: Probabilities
    least_p: Probabilities
    has_risen: NDArray[np.bool_]


def compare(before: Counts, before_of: Counts, after: Counts, after_of: Counts) -> Evidence:
    """Each place is an item, whose totals are held fixed: Fisher's test of each, then one of all.

    In that last test each is compared with itself alone, so a change in their mix is no change.
    """
    totals = before + after
    lowest, highest = np.maximum(totals - before_of, 0), np.minimum(totals, after_of)
    # Every count that each item could have had after, laid end to end.
    sizes = highest - lowest + 1
    starts, item = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    could = np.arange(len(item)) - (starts - lowest)[item]
    others = totals[item] - could
    cells = could, after_of[item] - could, others, before_of[item] - others
    logs = -sum(gammaln(cell + 1) for cell in cells)
    weights = np.exp(logs - np.maximum.reduceat(logs, starts)[item])
    pmf = weights / np.add.reduceat(weights, starts)[item]

    summed, fewest = _pmf_of_sum(pmf, starts, sizes)
    at = int((after - lowest).sum()) - fewest
    below = np.append(
        np.add.reduceat(pmf * (could <= after[item]), starts), summed[: max(at + 1, 0)].sum()
    )
    above = np.append(
        np.add.reduceat(pmf * (could >= after[item]), starts), summed[max(at, 0) :].sum()
    )
    ends = (np.append(each, each.prod()) for each in (pmf[starts], pmf[starts + sizes - 1]))
    p_value, least_p = (np.minimum(1, 2 * np.minimum(*tails)) for tails in ((below, above), ends))
    return Evidence(p_value, least_p, above < below)


def chance_of_so_many(
    found: ArrayLike, size: ArrayLike, marked: ArrayLike, drawn: ArrayLike
) -> Probabilities:
    """That so many or more of those drawn are marked: the tail of the hypergeometric distribution.

    It is 1 for no more than chance would give. scipy's own takes a hundred times as long.
    """
    hits, size, marked, drawn = (np.array(each, float) for each in (found, size, marked, drawn))
    cells = np.array([hits, marked - hits, drawn - hits, size - marked - drawn + hits])
    margins = marked, size - marked, drawn, size - drawn
    logs = sum(gammaln(x + 1) for x in margins) - gammaln(size + 1) - gammaln(cells + 1).sum(axis=0)
    chances, rows = np.ones(len(hits)), np.flatnonzero(hits * size > marked * drawn)
    cells, terms, chances[rows] = cells[:, rows], np.exp(logs[rows]), 0
    # Past the mean, each term is a smaller share of the one before it.
    while len(rows):
        chances[rows] += terms
        terms = terms * cells[1] * cells[2] / ((cells[0] + 1) * (cells[3] + 1))
        counts = terms > NEGLIGIBLE * chances[rows]
        rows, terms, cells = rows[counts], terms[counts], cells[:, counts] + [[1], [-1], [-1], [1]]
    return chances


def threshold(least_ps: ArrayLike, false_alarms: float) -> float:
    """Bonferroni's, among only the tests that could pass it (Tarone, 1990)."""
    ordered = np.sort(least_ps)
    sizes = np.arange(1, len(ordered) + 2)
    able = np.searchsorted(ordered, false_alarms / sizes, side="right")
    return float(false_alarms / sizes[able <= sizes][0])


def _pmf_of_sum(pmf: Probabilities, starts: Counts, sizes: Counts) -> tuple[Probabilities, int]:
    """Of the sum of the items' counts, and how many of its smallest values were left off.

    Those whose chance rounds to zero are left off both ends, or the cost would be quadratic.
    """
    summed, fewest = np.ones(1), 0
    for start, size in zip(starts[sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
        own, skipped = _trimmed(pmf[start : start + size])
        summed, dropped = _trimmed(np.convolve(summed, own))
        fewest += skipped + dropped
    return summed, fewest


def _trimmed(pmf: Probabilities) -> tuple[Probabilities, int]:
    if pmf[0] and pmf[-1]:
        return pmf, 0
    [kept] = (pmf > 0).nonzero()
    return pmf[kept[0] : kept[-1] + 1], int(kept[0])
