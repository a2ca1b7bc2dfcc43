"""Finds a domain's points and themes, so that those of the model before keep their ids."""

from dataclasses import replace
from math import sqrt

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from crowdvoice.core.text import clean
from crowdvoice.models.state import Array
from crowdvoice.models.themes.points.catalogue import Catalogue, Point
from crowdvoice.models.themes.points.contrary import are_contrary
from crowdvoice.models.themes.points.gathering import FEW_REVIEWS, gather
from crowdvoice.models.themes.points.grouping import Centres, find_points
from crowdvoice.models.themes.points.hollow import are_hollow
from crowdvoice.models.themes.points.naming import (
    Encode,
    first_free,
    key_of,
    name_candidates,
    unnumbered,
)
from crowdvoice.models.themes.points.opinions import Sample
from crowdvoice.models.themes.points.outbreaks import find_outbreaks
from crowdvoice.models.themes.points.placing import named_centres

# A domain that has grown so many times over is grouped from scratch, and named anew.
REGROUP_GROWTH = 2
# A point is then the same as an old one if they share this much of their opinions (Dice).
LEAST_OVERLAP = 0.4
# Between trainings, a new point needs this many of the new reviews, and this share of them.
LEAST_NEW_REVIEWS, LEAST_NEW_SHARE = 5, 0.005
# With a baseline of so many reviews it must have risen too. Any other can wait for a retraining,
# and would have the whole store scored again.
LEAST_BASELINE = 1000
# An outbreak needs this share of the very latest reviews.
LEAST_OUTBREAK_SHARE = 0.03


def discover(sample: Sample, encode: Encode) -> Catalogue:
    return _extended(Catalogue(found_in=len(sample.reviews)), sample, encode)


def catch_up(old: Catalogue, recent: Sample, encode: Encode) -> Catalogue:
    """With the complaints that began in the recent reviews. The old ones stay as they are."""
    least = max(LEAST_NEW_REVIEWS, round(LEAST_NEW_SHARE * len(recent.reviews)))
    known = named_centres(old, encode)
    found = find_points(recent[~recent.is_praise], known, least)
    if old.baseline.reviews >= LEAST_BASELINE:
        found = found[old.baseline.have_risen(found, known, recent)]
    return _with_points(old, found, recent, encode) if len(found) else old


def with_outbreaks(old: Catalogue, latest: Sample, encode: Encode) -> Catalogue:
    least = max(LEAST_NEW_REVIEWS, round(LEAST_OUTBREAK_SHARE * len(latest.reviews)))
    found = find_outbreaks(latest, named_centres(old, encode), old.baseline, least)
    return _with_points(old, found, latest, encode) if len(found) else old


def rediscover(
    old: Catalogue, old_labels: Array, sample: Sample, reviews: pd.DataFrame, encode: Encode
) -> Catalogue:
    """`old_labels` are the old model's points for the sample, which was drawn from `reviews`.

    The old themes must be in today's space already. The points' centres are made anew.
    """
    if len(sample.reviews) > REGROUP_GROWTH * old.found_in:
        start = Catalogue(themes=old.themes, found_in=len(sample.reviews))
        new = _extended(start, sample, encode)
        return _with_old_keys(new, new.centres.label(sample), old, old_labels)
    sizes = sample.reviews_of(old_labels, len(old.points))
    centres = Centres.of(sample, old_labels, len(old.points), old.centres.reach)
    kept = np.flatnonzero(sizes)
    points = [old.points[at].model_copy(update={"reviews": int(sizes[at])}) for at in kept]
    moved = replace(old, points=points, centres=centres[kept])
    moved = _without_lost_names(moved, sample, reviews, encode)
    moved = replace(moved, points=_judged(moved.points, moved.centres, sample, encode))
    return _extended(moved, sample, encode)


def _extended(known: Catalogue, sample: Sample, encode: Encode) -> Catalogue:
    # The more reviews there are, the more of them agree by chance.
    size = len(sample.reviews)
    least = max(3, round(sqrt(size) / 8)) if size > FEW_REVIEWS else 2
    return _with_points(known, find_points(sample, known.centres, least), sample, encode)


def _with_points(known: Catalogue, found: Centres, whole: Sample, encode: Encode) -> Catalogue:
    named = named_centres(known, encode)
    labels = ((named + found).label(whole) - len(named)).clip(min=-1)
    # A centre can lose its last opinions to its neighbours.
    found = found[np.flatnonzero(whole.reviews_of(labels, len(found)))]
    every = (named + found).label(whole)
    is_free = (every < 0) | (every >= len(named))
    sample, labels = whole[is_free], (every[is_free] - len(named)).clip(min=-1)

    themes, homes = gather(sample, labels, len(found), known.themes, encode)
    candidates = name_candidates(sample, labels, found.vectors, encode)
    points, taken = [], _names_in_use(known.points)
    for at, size in enumerate(sample.reviews_of(labels, len(found)).tolist()):
        name = first_free(candidates.loc[candidates["label"] == at, "name"], taken)
        taken.add(key_of(name))
        points.append(Point(key=key_of(name), name=name, theme=homes[at], reviews=size))
    points = [*known.points, *_judged(points, found, whole, encode)]
    return replace(known, points=points, centres=known.centres + found, themes=themes)


def _judged(points: list[Point], centres: Centres, sample: Sample, encode: Encode) -> list[Point]:
    is_contrary = are_contrary([each.name for each in points], centres.is_praise, sample, encode)
    is_hidden = are_hollow(centres, encode, sample.nouns) | is_contrary
    pairs = zip(points, is_hidden.tolist(), strict=True)
    return [each.model_copy(update={"is_hollow": is_hollow}) for each, is_hollow in pairs]


def _without_lost_names(
    known: Catalogue, sample: Sample, reviews: pd.DataFrame, encode: Encode
) -> Catalogue:
    """A point is named anew once no review has its name's words, as after a `forget`."""
    said = " ".join(clean(" ".join([*reviews["title"].dropna(), *reviews["text"]])).lower().split())
    is_lost = np.array([*(unnumbered(x.name).lower() not in said for x in known.points), False])
    labels, points = known.centres.label(sample), list(known.points)
    candidates = name_candidates(
        sample, np.where(is_lost[labels], labels, -1), known.centres.vectors, encode
    )
    for at in np.flatnonzero(is_lost).tolist():
        name = first_free(candidates.loc[candidates["label"] == at, "name"], _names_in_use(points))
        former = [*points[at].former_names, key_of(points[at].name)]
        points[at] = points[at].model_copy(update={"name": name, "former_names": former})
    return replace(known, points=points)


def _names_in_use(points: list[Point]) -> set[str]:
    return {key for each in points for key in (each.key, key_of(each.name), *each.former_names)}


def _with_old_keys(new: Catalogue, labels: Array, old: Catalogue, old_labels: Array) -> Catalogue:
    shared = np.zeros((len(new.points) + 1, len(old.points) + 1))
    np.add.at(shared, (labels, old_labels), 1)
    sizes = np.add.outer(shared.sum(axis=1), shared.sum(axis=0)).clip(min=1)
    overlap = (2 * shared / sizes)[:-1, :-1]
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    heirs = {at: old.points[was] for at, was in pairs if overlap[at, was] >= LEAST_OVERLAP}
    inherited = {each.key for each in heirs.values()}
    points = []
    for at, point in enumerate(new.points):
        changes: dict[str, object] = {}
        if was := heirs.get(at):
            former = sorted({key_of(was.name), *was.former_names})
            changes = {"key": was.key, "theme": was.theme, "former_names": former}
        elif point.key in inherited:
            changes = {"key": key_of(f"{point.name} {new.found_in}")}
        points.append(point.model_copy(update=changes))
    return replace(new, points=points)
