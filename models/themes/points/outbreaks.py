"""Finds a problem that has only just begun, among a few of the latest reviews."""

import numpy as np

from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.state import Array
from crowdvoice.models.themes.points.baseline import Baseline
from crowdvoice.models.themes.points.grouping import Centres, link, refined, renumbered
from crowdvoice.models.themes.points.opinions import Sample

# The encoder was not taught a new problem, so its wordings lie far apart. They are linked
# loosely, and their centre reaches further than others.
LINK_COSINE, REACH = 0.1, 0.12


def find_outbreaks(latest: Sample, known: Centres, baseline: Baseline, least: int) -> Centres:
    """Complaints that `least` of the reviews share, that rose, and that are no known point's twin.

    Some known point is near almost any complaint, and would otherwise take a new problem in.
    """
    pool = np.flatnonzero(latest.is_concrete & ~latest.is_praise)
    if not len(pool) or not len(baseline.vectors):
        return known[:0]
    labels = np.full(len(latest.table), -1)
    labels[pool] = link(_whitened(latest.meanings.point[pool], baseline.vectors), LINK_COSINE)
    labels = renumbered(labels, latest.reviews_of(labels, labels.max() + 1) >= least / 2)
    seeds = Centres.of(latest, labels, labels.max() + 1, REACH)
    found = refined(latest, known, seeds, least, REACH)
    return found[baseline.have_risen(found, known, latest)]


def _whitened(vectors: Array, usual: Array) -> Array:
    """So that what the usual complaints vary in counts for little, and what is new for much."""
    mean = usual.mean(axis=0, dtype=np.float32)
    variances, axes = np.linalg.eigh((usual - mean).T @ (usual - mean))
    # The mean variance is added in every direction, or those of mere noise would count most.
    return unit((vectors - mean) @ axes / np.sqrt(variances + variances.mean() + 1e-6))
