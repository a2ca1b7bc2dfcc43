"""Gathers points, and the opinions that make none, into themes by their subjects."""

import json
from collections import Counter
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.nlp.subjects import built_in, term_of, terms_in
from crowdvoice.models.state import Array
from crowdvoice.models.themes.points.catalogue import Themes
from crowdvoice.models.themes.points.grouping import link, nearest, sums_by
from crowdvoice.models.themes.points.naming import Encode, naming_language
from crowdvoice.models.themes.points.opinions import Sample

# Cosines between subjects: the mean within a new theme, and the least with a theme's centre.
LINK_COSINE, MEMBER_COSINE = 0.55, 0.4
MOST_LOOSE_OPINIONS = 2000
# A theme with no point needs this share of the reviews, and among more than a few also three.
LEAST_SHARE, FEW_REVIEWS = 0.005, 50
# A theme is named for one of the things or subjects that its opinions name most. A name's merit is
# its cosine, and the root of its share of the opinions by this weight.
OPINIONS_A_NAME, OWN_NAMES, LEAST_NAME_SHARE, SHARE_WEIGHT = 200, 8, 0.04, 0.4
# One of the usual names competes too, if it fits this well.
LEAST_USUAL_COSINE, THE_REST = 0.6, "other"


def gather(
    sample: Sample, labels: Array, count: int, known: Themes, encode: Encode
) -> tuple[Themes, list[str]]:
    """The known themes and any new ones, and the theme of each of `count` points."""
    loose = np.flatnonzero(labels < 0)[:MOST_LOOSE_OPINIONS]
    # Each point is a unit, and so is each loose opinion.
    unit_of = labels.copy()
    unit_of[loose] = count + np.arange(len(loose))
    subjects = unit(sums_by(unit_of, sample.meanings.subject, count + len(loose)))
    homes = nearest(subjects @ known.centres.T, MEMBER_COSINE)
    groups = np.full(len(homes), -1)
    groups[homes < 0] = link(subjects[homes < 0], LINK_COSINE)
    group_of, size = np.append(groups, -1)[unit_of], groups.max(initial=-1) + 1

    reviews = sample.reviews_of(group_of, size)
    least = max(LEAST_SHARE * len(sample.reviews), 3 if len(sample.reviews) > FEW_REVIEWS else 1)
    is_kept = (reviews >= least) | np.isin(np.arange(size), groups[:count])
    sums = sums_by(group_of, sample.meanings.subject, size)
    kept = sorted(np.flatnonzero(is_kept).tolist(), key=lambda at: -reviews[at])
    names = _names(sample, group_of, kept, encode)

    # Groups that get one name are one theme.
    new = [name for name in dict.fromkeys(names.values()) if name not in known.names]
    members = [[at for at in kept if names[at] == name] for name in new]
    themes = Themes(
        [*known.names, *new],
        [*known.reviews, *(int(reviews[each].sum()) for each in members)],
        np.vstack([known.centres, *(unit(sums[each].sum(axis=0)) for each in members)]),
    )
    pairs = zip(homes[:count].tolist(), groups[:count].tolist(), strict=True)
    return themes, [known.names[home] if home >= 0 else names[group] for home, group in pairs]


def _names(sample: Sample, group_of: Array, kept: list[int], encode: Encode) -> dict[int, str]:
    language, usual = naming_language(sample.reviews), theme_names()
    shares = {at: _shares_of_names(sample.table[group_of == at], language) for at in kept}
    words = pd.Index([*usual, *(x for each in shares.values() for x in each.index)]).unique()
    meanings, own = encode(pd.Series(words, dtype=str)), sample.meanings
    size = group_of.max(initial=-1) + 1
    of_points = unit(sums_by(group_of, own.point, size)) @ meanings.point.T
    cosines = (of_points + unit(sums_by(group_of, own.subject, size)) @ meanings.subject.T) / 2
    names = {}
    for at, share in shares.items():
        own_cosines = pd.Series(cosines[at], words)
        fitting = own_cosines[list(usual)].loc[lambda each: each >= LEAST_USUAL_COSINE]
        merits = pd.concat([own_cosines[share.index] + SHARE_WEIGHT * share**0.5, fitting])
        name = str(merits.idxmax()) if len(merits) else THE_REST
        names[at] = usual.get(name, name) if language == "zh" else name
    return names


def _shares_of_names(opinions: pd.DataFrame, language: str) -> "pd.Series[float]":
    """Of the opinions: those that judge each thing, and those with a known subject's words."""
    known, some = _subjects_by_term(language == "zh"), opinions[:OPINIONS_A_NAME]
    targets = some["target"].str.lower().where(some["language"] == language).fillna("")
    raised: Counter[str] = Counter()
    for text, target in zip(some["text"], targets, strict=True):
        names = {known[term] for term in terms_in(text) & known.keys()}
        raised.update(names | {known.get(term_of(target), target)} - {""})
    counts = pd.Series(raised, dtype=float).sort_index()
    return counts[counts >= LEAST_NAME_SHARE * len(some)].nlargest(OWN_NAMES) / len(some)


@cache
def _subjects_by_term(is_chinese: bool) -> dict[str, str]:
    usual = theme_names().values() if is_chinese else theme_names()
    return {term_of(name): name for name in usual} | built_in("zh" if is_chinese else "en").sure


@cache
def theme_names() -> dict[str, str]:
    """Subjects that many kinds of review share, with their Chinese. A language model wrote them."""
    return dict(json.loads(files(__package__).joinpath("theme_names.json").read_bytes()))
