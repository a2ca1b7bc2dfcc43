"""Counts each opinion under the point whose name it says, and under a theme."""

from dataclasses import replace

import numpy as np

from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.state import Array
from crowdvoice.models.themes.meanings.vectors import Meanings
from crowdvoice.models.themes.points import gathering, grouping
from crowdvoice.models.themes.points.catalogue import Catalogue
from crowdvoice.models.themes.points.corrections import Layout
from crowdvoice.models.themes.points.naming import Encode, vectors_of_names
from crowdvoice.models.themes.points.opinions import LEAST_CONCRETE, LEAST_FOR_A_THEME

NAME_SHARE, SAME_NAME_COSINE = 0.8, 0.8
# An opinion that is surely concrete, and surely of its side, counts as nearer to a point.
SURENESS_WEIGHT, USUAL_SURENESS = 0.3, 0.8


def named_centres(found: Catalogue, encode: Encode) -> grouping.Centres:
    """They lean towards their names, so that a point counts what its name says."""
    return _leaning(found.centres, _names_of(found, encode))


def as_named(found: Catalogue, encode: Encode) -> Catalogue:
    """With its named centres, and each point joined to an earlier one of a like name."""
    names = _names_of(found, encode)
    likeness = replace(found.centres, vectors=names).cosines(names, found.centres.is_praise)
    is_shown = np.array([not each.is_hollow for each in found.points], bool)
    twins = grouping.nearest(np.tril(likeness, -1) * is_shown, SAME_NAME_COSINE)
    points = [
        x if twin < 0 or x.joins else x.model_copy(update={"joins": found.points[twin].key})
        for x, twin in zip(found.points, np.where(is_shown, twins, -1).tolist(), strict=True)
    ]
    return replace(found, points=points, centres=_leaning(found.centres, names))


def place(
    meanings: Meanings, is_praise: bool, sureness: Array, layout: Layout
) -> tuple[Array, Array]:
    """Each opinion's row in the layout's labels or -1, and its cosine with the nearest point."""
    own = np.flatnonzero(layout.centres.is_praise == is_praise)
    centres = layout.centres[own]
    cosines = meanings.point @ centres.vectors.T.astype(np.float32) + centres.reach
    point = grouping.nearest(cosines, 0)
    cosine = np.zeros(len(point))
    cosine[point >= 0] = cosines[point >= 0, point[point >= 0]]
    is_near = cosine + SURENESS_WEIGHT * (sureness - USUAL_SURENESS) > grouping.MEMBER_COSINE
    has_point = is_near & (meanings.p_concrete >= LEAST_CONCRETE)

    theme = grouping.nearest(meanings.subject @ layout.subjects.T, gathering.MEMBER_COSINE)
    has_theme = (theme >= 0) & (meanings.p_concrete >= LEAST_FOR_A_THEME)
    labels = np.where(has_theme, len(layout.centres) + theme, -1)
    labels[has_point] = own[point[has_point]]
    return labels, cosine


def _names_of(found: Catalogue, encode: Encode) -> Array:
    return vectors_of_names((each.name for each in found.points), encode)


def _leaning(centres: grouping.Centres, names: Array) -> grouping.Centres:
    # An outbreak's wordings lie so far apart that one of them would lose the others.
    share = np.where(centres.reach > 0, 0, NAME_SHARE)[:, None]
    return replace(centres, vectors=unit((1 - share) * centres.vectors + share * names))
