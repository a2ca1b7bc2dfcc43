"""What sentences add to a digest's expected overlap with a person's summary."""

import numpy as np
from scipy import sparse

from crowdvoice.models.digest.expectation import Usage
from crowdvoice.models.nlp.ragged import edges_of
from crowdvoice.models.state import Array

MOST_USES = 5


def worth_of_uses(expected: Array) -> Array:
    """By k and gram, the chance that a summary uses it more than k times; 0 at `MOST_USES`."""
    worth = np.zeros((MOST_USES + 1, len(expected)))
    exactly, more = np.exp(-expected), np.ones(len(expected))
    for uses in range(MOST_USES):
        worth[uses] = more = more - exactly
        exactly = exactly * expected / (uses + 1)
    return worth


def gains_alone(usage: Usage, worth: Array, count: int) -> Array:
    """What each sentence adds to an empty digest."""
    return np.bincount(usage.quote, worth[np.minimum(usage.earlier, MOST_USES), usage.gram], count)


class Overlap:
    """The gains of some candidates, for many drafts at once.

    A slot is a sentence's first use of a gram, or its second, and so on. A draft changes the worth
    only of the grams that it shares with a candidate, so only shared grams have slots.

    Attributes:
        says: by slot and candidate, how often the candidate uses the slot's gram.
    """

    def __init__(self, usage: Usage, worth: Array, candidates: Array, count: int) -> None:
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
