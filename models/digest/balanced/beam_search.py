"""Beam search for the sentences with the highest expected overlap with a person's summary.

A step extends every draft at once.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from crowdvoice.core.ragged import edges_of
from crowdvoice.models.digest.balanced.expected_counts import GramUsage
from crowdvoice.models.state import Array

MOST_USES = 5
# The length of a person's summary, as a share of the word limit.
SUMMARY_LENGTH = 0.75
# In expected F1: the cost of a wholly wrong share of complaints, and of each sentence that
# "leans" on its review, which is to say that it cannot be read alone.
BALANCE_WEIGHT, LEANING_COST = 0.12, 0.15
# In expected F1: the reward for making the commonest complaint, or the commonest praise.
POINT_WORTH = 0.03
BEAM = 24
# Rounding makes true ties equal, whatever order their sums were taken in.
DECIMALS = 9


def worth_of_uses(expected: Array) -> Array:
    """By k and gram, the chance that a summary uses it more than k times; 0 at `MOST_USES`."""
    worth = np.zeros((MOST_USES + 1, len(expected)))
    exactly, more = np.exp(-expected), np.ones(len(expected))
    for uses in range(MOST_USES):
        worth[uses] = more = more - exactly
        exactly = exactly * expected / (uses + 1)
    return worth


def gains_alone(usage: GramUsage, worth: Array, count: int) -> Array:
    """What each sentence adds to an empty digest."""
    return np.bincount(usage.quote, worth[np.minimum(usage.earlier, MOST_USES), usage.gram], count)


class Overlap:
    """The gains of some candidates, for many drafts at once.

    A slot is a sentence's first use of a gram, or its second, and so on. A draft changes the worth
    only of the grams that it shares with a candidate, so only shared grams have slots.

    Attributes:
        says: by slot and candidate, how often the candidate uses the slot's gram.
    """

    def __init__(self, usage: GramUsage, worth: Array, candidates: Array, count: int) -> None:
        places = np.full(count, -1)
        places[candidates] = np.arange(len(candidates))
        kept = np.flatnonzero(places[usage.quote] >= 0)
        gram, place, earlier = usage.gram[kept], places[usage.quote[kept]], usage.earlier[kept]
        is_shared = np.bincount(gram, earlier == 0)[gram] > 1
        first_worth = worth[np.minimum(earlier, MOST_USES), gram]
        self._own = np.bincount(place, first_worth * ~is_shared, len(candidates))
        is_slot = is_shared & (earlier < MOST_USES)
        slots, slot = np.unique((gram * MOST_USES + earlier)[is_slot], return_inverse=True)
        place, (grams, earlier) = place[is_slot], np.divmod(slots, MOST_USES)
        by_place = np.argsort(place, kind="stable")
        edges = edges_of(np.bincount(place, minlength=len(candidates)))
        shape = len(candidates), len(slots)
        self._fills = sparse.csr_array((np.ones(len(slot)), slot[by_place], edges), shape)
        # A gram's slots are neighbours, and the first has no earlier use.
        firsts = np.arange(len(slots)) - earlier
        uses = np.zeros(shape[::-1], np.int8)
        np.add.at(uses, (firsts[slot], place), np.int8(1))
        self.says = uses[firsts]
        later = np.minimum(earlier[:, None] + np.arange(MOST_USES + 1), MOST_USES)
        self._worth = worth[later, grams[:, None]].ravel()
        self._starts = np.arange(0, self._worth.size, MOST_USES + 1)[:, None]

    def nothing_said(self) -> Array:
        return np.zeros((len(self.says), 1), np.int8)

    def after(self, said: Array, added: Array) -> Array:
        """`said` has a column for each draft, like those of `says`."""
        more: Array = np.minimum(said + self.says[:, added], MOST_USES)
        return more

    def gains(self, said: Array) -> Array:
        """By draft and candidate."""
        gains: Array = (self._fills @ self._worth.take(self._starts + said)).T + self._own
        return gains


@dataclass(frozen=True)
class Candidates:
    """Each array has a row for each sentence. A point is worth the same to all that make it."""

    overlap: Overlap
    costs: Array
    complains: Array
    leans: Array
    points: Array
    repeats: Array


def best_draft(candidates: Candidates, room: float, complaint_share: float) -> list[int]:
    beam = Beam(candidates, room, complaint_share)
    best, highest = [], -np.inf
    while (merit := beam.extend()) is not None:
        if merit > highest:
            best, highest = beam.picked[0].tolist(), merit
    return best


class Beam:
    """Drafts of one length, best first. Each is a row of the arrays, but a column of `_said`."""

    def __init__(self, candidates: Candidates, room: float, complaint_share: float) -> None:
        self._candidates, self._room, self._share = candidates, room, complaint_share
        self.picked = np.zeros((1, 0), int)
        self._sets = [0]
        self._said, self._overlap = candidates.overlap.nothing_said(), np.zeros(1)
        self._is_open = np.ones((1, len(candidates.costs)), bool)

    def extend(self) -> float | None:
        """Keep the best drafts of one more sentence, and give the first's merit, if any fits."""
        candidates = self._candidates
        costs = self._totals(candidates.costs)
        is_open = self._is_open & (costs <= self._room)
        if not len(allowed := np.flatnonzero(is_open)):
            return None
        overlaps = self._overlap[:, None] + candidates.overlap.gains(self._said)
        merits = self._merits(overlaps, costs).take(allowed).round(DECIMALS)
        drafts, added = self._best_distinct(allowed, merits)
        self.picked = np.column_stack([self.picked[drafts], added])
        self._said = candidates.overlap.after(self._said[:, drafts], added)
        self._overlap = overlaps[drafts, added]
        self._is_open = is_open[drafts] & ~candidates.repeats[added]
        return float(merits.max())

    def _totals(self, values: Array) -> Array:
        """By draft and candidate, the sum over the draft with the candidate added."""
        totals: Array = values[self.picked].sum(axis=1, keepdims=True) + values
        return totals

    def _merits(self, overlaps: Array, costs: Array) -> Array:
        candidates = self._candidates
        shares = self._totals(candidates.complains) / (self.picked.shape[1] + 1)
        made = candidates.points[self.picked].max(axis=1, initial=0)
        points = made.sum(axis=1, keepdims=True) + (made == 0) @ candidates.points.T
        merits: Array = (
            2 * overlaps / (costs + SUMMARY_LENGTH * self._room)
            + POINT_WORTH * points
            - BALANCE_WEIGHT * np.abs(shares - self._share)
            - LEANING_COST * self._totals(candidates.leans)
        )
        return merits

    def _best_distinct(self, allowed: Array, merits: Array) -> tuple[Array, Array]:
        """The drafts and the candidates to add, the earliest among equals."""
        # A set can be reached once from each of its members, so these hold enough distinct ones.
        enough = min(BEAM * (self.picked.shape[1] + 1), len(merits))
        top = np.flatnonzero(merits >= np.partition(merits, -enough)[-enough])
        width = len(self._candidates.costs)
        places: dict[int, int] = {}
        for place in allowed[top[np.argsort(-merits[top], kind="stable")]].tolist():
            places.setdefault(self._sets[place // width] | 1 << place % width, place)
            if len(places) == BEAM:
                break
        self._sets = list(places)
        return np.divmod(np.array(list(places.values())), width)
