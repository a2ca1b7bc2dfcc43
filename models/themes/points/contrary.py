"""Tells the points whose names belong to the other side, such as "Expensive" among the praise.

In "Expensive, but worth it" the reader may take both clauses for praise. That is rare, but a large
file has enough such clauses to make a group.
"""

import numpy as np

from crowdvoice.models.state import Array
from crowdvoice.models.themes.points.naming import Encode, vectors_of_names
from crowdvoice.models.themes.points.opinions import Sample

# The opinions this near to a name say the same. A little further off lie those that deny it.
SAME_COSINE = 0.9
# Those of the other side must be so many times more, with the name as one of its own side.
LEAST_ODDS = 1.5


def are_contrary(names: list[str], is_praise: Array, sample: Sample, encode: Encode) -> Array:
    # Otherwise the many who write "It does not fade" would outvote a true "It fades".
    if not sample.knows_negation:
        return np.zeros(len(names), bool)
    is_same = vectors_of_names(names, encode) @ sample.meanings.point.T > SAME_COSINE
    own = (is_same & (is_praise[:, None] == sample.is_praise)).sum(axis=1)
    found: Array = is_same.sum(axis=1) - own > LEAST_ODDS * (own + 1)
    return found
