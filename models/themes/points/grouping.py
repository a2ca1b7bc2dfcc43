"""Groups opinions into points. A label is a point's number, or -1 for none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage

from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.state import Array
from crowdvoice.models.themes.points.opinions import Sample

# Cosines: the mean between the opinions of a new group, the least between an opinion and its
# point's centre, and the one from which two centres are the same point.
LINK_COSINE, MEMBER_COSINE, TWIN_COSINE = 0.6, 0.64, 0.75
# A much smaller point near a large one is mostly its fringe, and counts as this much nearer.
FRINGE_SHARE, FRINGE_BONUS = 0.5, 0.08
# A point is two if its halves' centres are further apart than this, and neither half is small.
SPLIT_COSINE, LEAST_HALF, LEAST_TO_SPLIT = 0.7, 0.2, 30
# On average, the opinions near a point must be this likely to be concrete, and to be of its side.
LEAST_MEAN_CONCRETE, LEAST_MEAN_CONFIDENCE = 0.72, 0.66
# Linkage is quadratic, so it takes this many at a time. What they leave goes into the next round.
OPINIONS_A_ROUND, ROUNDS = 4000, 4
REFINEMENTS = 3
# Of those found at once. Known points do not count, or a full domain could get no new problem.
MOST_POINTS_A_SIDE = 150
# A point needs this share of its domain's reviews, or else these of one item's.
LEAST_SHARE, LEAST_ITEM_SHARE, LEAST_ITEM_REVIEWS = 0.002, 0.02, 5


@dataclass(frozen=True)
class Centres:
    """An opinion counts as nearer to a centre by that centre's `reach`."""

    vectors: Array
    is_praise: Array
    reach: Array

    @classmethod
    def at(cls, vectors: Array, is_praise: Array, reach: Array | float = 0) -> "Centres":
        return cls(vectors, is_praise, np.full(len(vectors), reach, np.float32))

    @classmethod
    def of(cls, sample: Sample, labels: Array, count: int, reach: Array | float = 0) -> "Centres":
        sides = sums_by(labels, np.where(sample.is_praise, 1.0, -1.0), count)
        return cls.at(unit(sums_by(labels, sample.meanings.point, count)), sides > 0, reach)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Array | slice) -> "Centres":
        return Centres(*(each[rows] for each in vars(self).values()))

    def __add__(self, other: "Centres") -> "Centres":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Centres(*map(np.concatenate, pairs))

    def cosines(self, vectors: Array, is_praise: Array) -> Array:
        """A column for each centre. One of the other side is as far as can be."""
        found: Array = vectors @ self.vectors.T
        # `np.where` takes three times as long.
        ceilings = np.where([~self.is_praise, self.is_praise], np.inf, -1).astype(found.dtype)
        np.minimum(found, ceilings[is_praise.astype(int)], out=found)
        return found

    def claim(self, vectors: Array, is_praise: Array) -> Array:
        return nearest(self.cosines(vectors, is_praise) + self.reach, MEMBER_COSINE)

    def label(self, sample: Sample) -> Array:
        return np.where(sample.is_concrete, self.claim(sample.meanings.point, sample.is_praise), -1)


def nearest(cosines: Array, least: float) -> Array:
    """For each row its highest column, or -1 if none reaches the least."""
    if not cosines.shape[1]:
        return np.full(len(cosines), -1)
    best = cosines.argmax(axis=1)
    return np.where(cosines[np.arange(len(best)), best] > np.float64(least), best, -1)


def sums_by(labels: Array, values: Array, count: int) -> Array:
    own = np.flatnonzero(labels >= 0)
    cells = np.ones(len(own), np.float32), (labels[own], own)
    sums: Array = sparse.csr_array(cells, (count, len(labels))) @ values
    return sums


def find_points(sample: Sample, known: Centres, least: int) -> Centres:
    """The points that the `known` ones lack, each of `least` reviews or more."""
    every, is_fresh = known, sample.is_concrete
    for _ in range(ROUNDS):
        is_left, seeds = every.label(sample) < 0, np.full(len(sample.table), -1)
        if not (is_left & is_fresh).any():
            break
        for side in (sample.is_praise, ~sample.is_praise):
            drawn = np.flatnonzero(is_left & is_fresh & side)[:OPINIONS_A_ROUND]
            seeds[drawn] = seeds.max() + 1 + link(sample.meanings.point[drawn], LINK_COSINE)
            is_fresh[drawn] = False
        seeds = renumbered(seeds, sample.reviews_of(seeds, seeds.max() + 1) > 1)
        started = every[len(known) :] + Centres.of(sample, seeds, seeds.max() + 1)
        every = known + refined(sample, known, started, least)
    return every[len(known) :]


def link(vectors: Array, least: float) -> Array:
    """Labels by average linkage."""
    if len(vectors) < 2:
        return np.zeros(len(vectors), int)
    distances = (1 - vectors @ vectors.T)[np.triu(np.ones((len(vectors),) * 2, bool), 1)]
    labels: Array = fcluster(linkage(distances.clip(min=0), "average"), 1 - least, "distance") - 1
    return labels


def refined(sample: Sample, known: Centres, new: Centres, least: int, reach: float = 0) -> Centres:
    for _ in range(REFINEMENTS):
        new = _refined_once(sample, known, new, least, reach)
    return new


def _refined_once(
    sample: Sample, known: Centres, new: Centres, least: int, reach: float
) -> Centres:
    """The new centres, moved, split and joined, less the small and the vague."""
    labels = ((known + new).label(sample) - len(known)).clip(min=-1)
    labels = _without_twins(sample, known, _with_mixed_split(sample, labels), reach)
    count = labels.max(initial=-1) + 1
    sizes, centres = sample.reviews_of(labels, count), Centres.of(sample, labels, count, reach)
    is_large = sizes >= max(least, LEAST_SHARE * len(sample.reviews))
    is_large |= _are_large_in_an_item(sample, labels, count)
    is_kept = is_large & _are_sound(sample, labels, centres)
    order = np.flatnonzero(is_kept)[np.argsort(-sizes[is_kept], kind="stable")]
    sides = pd.Series(centres.is_praise[order])
    return centres[order[sides.groupby(sides).cumcount() < MOST_POINTS_A_SIDE]]


def _with_mixed_split(sample: Sample, labels: Array) -> Array:
    """Each point is tried in halves, across the direction in which its opinions differ most."""
    split = labels.copy()
    for own in pd.Series(labels).groupby(labels).indices.values():
        if labels[own[0]] < 0 or len(own) < LEAST_TO_SPLIT:
            continue
        vectors = sample.meanings.point[own]
        centred = vectors - vectors.mean(axis=0)
        is_first = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
        halves = unit(vectors[is_first].sum(axis=0)), unit(vectors[~is_first].sum(axis=0))
        if halves[0] @ halves[1] < SPLIT_COSINE and LEAST_HALF < is_first.mean() < 1 - LEAST_HALF:
            split[own[is_first]] = split.max() + 1
    return split


def _are_sound(sample: Sample, labels: Array, centres: Centres) -> Array:
    """Not a crowd of bare verdicts, nor of opinions whose side the reader doubted."""
    others = sample.meanings[~sample.is_concrete], sample.verdicts
    near = [nearest(each.point @ centres.vectors.T, MEMBER_COSINE) for each in others]
    concrete = pd.Series(np.concatenate([each.p_concrete for each in (sample.meanings, *others)]))
    is_concrete = concrete.groupby(np.concatenate([labels, *near])).mean() >= LEAST_MEAN_CONCRETE
    is_sure = sample.table["confidence"].groupby(labels).mean() >= LEAST_MEAN_CONFIDENCE
    return (is_concrete & is_sure).reindex(range(len(centres)), fill_value=False).to_numpy()


def _without_twins(sample: Sample, known: Centres, labels: Array, reach: float) -> Array:
    """A point joins a larger twin. The twin of a known one is no new point.

    A known twin must be nearer by the `reach`, or it would not count the loose opinions.
    """
    count = labels.max(initial=-1) + 1
    centres, sizes = Centres.of(sample, labels, count), np.bincount(labels + 1, None, count + 1)[1:]
    cosines = centres.cosines(centres.vectors, centres.is_praise)
    is_known = nearest(known.cosines(centres.vectors, centres.is_praise), TWIN_COSINE + reach) >= 0
    heads: list[int] = []
    joined = np.full(count + 1, -1)
    for at in np.argsort(-sizes, kind="stable").tolist():
        if sizes[at] and not is_known[at]:
            is_fringe = sizes[at] < FRINGE_SHARE * sizes[heads]
            [twin] = nearest(cosines[None, at, heads] + FRINGE_BONUS * is_fringe, TWIN_COSINE)
            joined[at] = len(heads) if twin < 0 else twin
            heads += [at] * bool(twin < 0)
    return joined[labels]


def _are_large_in_an_item(sample: Sample, labels: Array, count: int) -> Array:
    made = sample.table[["item_id", "review_id"]].assign(label=labels).drop_duplicates()
    sizes = made.groupby(["label", "item_id"]).size().reset_index(name="reviews")
    shares = sizes["reviews"] / sizes["item_id"].map(sample.reviews["item_id"].value_counts())
    is_large = (sizes["reviews"] >= LEAST_ITEM_REVIEWS) & (shares >= LEAST_ITEM_SHARE)
    return np.isin(np.arange(count), sizes.loc[is_large, "label"])


def renumbered(labels: Array, is_kept: Array) -> Array:
    return np.append(np.where(is_kept, is_kept.cumsum() - 1, -1), -1)[labels]
