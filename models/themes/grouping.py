"""Groups terms into themes by the clauses that they occur in."""

from collections.abc import Mapping

import numpy as np

from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.state import Array

# Cosines between mean clauses. A found noun joins a theme from the first, and a doubtful word from
# the second, provided that no other theme is nearer by more than the lead.
TWIN_COSINE, DOUBTFUL_COSINE, OTHERS_LEAD = 0.55, 0.1, 0.15
# The Chinese encoder puts merely related subjects closer together.
CHINESE_TWIN_COSINE = 0.75
# What a term's old theme gains in cosine, so that more data moves few terms.
LOYALTY = 0.1


class Grouping:
    """`theme_of` maps each accepted term to its theme's key."""

    def __init__(self, centres: Mapping[str, Array], previous: Mapping[str, str]) -> None:
        self._centres = dict(centres)
        self._previous = previous
        self.theme_of: dict[str, str] = {}

    def add_doubtful(self, term: str, centre: Array, subjects: list[str]) -> None:
        cosines = self._cosines(term, centre)
        best = max(subjects, key=lambda subject: cosines.get(subject, -1))
        least = max(DOUBTFUL_COSINE, max(cosines.values(), default=0) - OTHERS_LEAD)
        if cosines.get(best, -1) >= least:
            self.theme_of[term] = best

    def add_noun(self, term: str, centre: Array, may_join: bool = True) -> None:
        """It joins its near-twin, or else starts a theme. A theme keeps its first term."""
        cosines = self._cosines(term, centre) if may_join else {}
        best = max(cosines, key=cosines.__getitem__, default=None)
        least = TWIN_COSINE if term.isascii() else CHINESE_TWIN_COSINE
        if best and cosines[best] >= least and self._previous.get(term) != term:
            self.theme_of[term] = best
        else:
            self.theme_of[term], self._centres[term] = term, centre

    def _cosines(self, term: str, centre: Array) -> dict[str, float]:
        old = self._previous.get(term)
        return {
            key: float(each @ centre) + LOYALTY * (key == old)
            for key, each in self._centres.items()
        }


def without_mood(topics: Array, moods: Array) -> Array:
    """Unit rows about their mean, less the direction from blame to praise."""
    centred = topics - topics.mean(axis=0)
    direction = unit((moods - moods.mean()) @ centred)
    return unit(centred - np.outer(centred @ direction, direction))
