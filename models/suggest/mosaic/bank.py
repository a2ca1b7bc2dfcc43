"""Collects the remarks that drafts are made of."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from math import log
from statistics import median
from typing import NamedTuple

import numpy as np

from crowdvoice.core.progress import track
from crowdvoice.models.nlp.lexicon import is_polar
from crowdvoice.models.suggest.filters import opposes
from crowdvoice.models.suggest.mosaic.clauses import Clause, clauses_of
from crowdvoice.models.suggest.mosaic.naive_bayes import NaiveBayes
from crowdvoice.models.suggest.works import GRADES, Comment, Origin, common_words

# How likely a clause must be to tell its grade.
MIN_CHANCE = 0.5
# Of its merit, in log odds. An odd pair of words is often a slip, or someone's own story.
GRADE_WEIGHT, WORD_WEIGHT, ODD_PAIR_COST = 3.0, 0.45, 0.9
# A word fits any item of a domain once the comments of this share of its items use it.
GENERAL_SHARE, MIN_GENERAL_ITEMS = 0.6, 2


class Remark(NamedTuple):
    """A clause, with what choosing it takes.

    Attributes:
        source: the number of its comment.
        subjects: its words that fit only some of the domain's items.
        merit: in log odds, for telling its grade in usual words. The median is 0.
    """

    text: str
    source: int
    subjects: Sequence[str]
    opens: bool
    merit: float


def collect_remarks(
    comments: Sequence[Comment], is_usable: Callable[[Clause, Origin], bool]
) -> list[tuple[Origin, Remark]]:
    found = list(_remarks(comments, is_usable))
    # In a small store nearly every pair of words is odd, which must not count against them all.
    middle = median(remark.merit for _, remark in found) if found else 0.0
    return [(origin, x._replace(merit=round(x.merit - middle, 2))) for origin, x in found]


def _remarks(
    comments: Sequence[Comment], is_usable: Callable[[Clause, Origin], bool]
) -> Iterator[tuple[Origin, Remark]]:
    """A comment with no grade gives its clauses to the grades that their words tell."""
    general = _general_words(comments)
    classifiers = {
        language: NaiveBayes(each for each in comments if each.origin.language == language)
        for language in {each.origin.language for each in comments}
    }
    seen = set()
    read = zip(track(comments, "remarks"), clauses_of(comments), strict=True)
    for source, (comment, clauses) in enumerate(read):
        origin, known = comment.origin, classifiers[comment.origin.language]
        for clause in clauses:
            chances = known.grade_chances(clause, origin.grade)
            graded = origin._replace(grade=origin.grade or GRADES[chances.argmax()])
            chance = chances[GRADES.index(graded.grade)]
            if chance < MIN_CHANCE or (graded, clause.words) in seen:
                continue
            seen.add((graded, clause.words))
            if is_usable(clause, origin) and not opposes(clause.text, graded.grade):
                merit = GRADE_WEIGHT * log(chance) + WORD_WEIGHT * len(clause.words)
                merit -= ODD_PAIR_COST * known.odd_pairs(clause.words)
                own = sorted(x for x in clause.content - general[origin.domain] if not is_polar(x))
                yield graded, Remark(clause.text, source, own, clause.opens, merit)


def _general_words(comments: Sequence[Comment]) -> dict[str, set[str]]:
    """By domain: the words that fit any of its items."""
    by_item: dict[str, dict[str, list[Comment]]] = defaultdict(lambda: defaultdict(list))
    for comment in comments:
        by_item[comment.origin.domain][comment.origin.item_id].append(comment)
    general = {}
    for domain, items in by_item.items():
        uses = Counter(word for own in items.values() for word in _common_words(own))
        enough = max(GENERAL_SHARE * len(items), MIN_GENERAL_ITEMS)
        general[domain] = {word for word, count in uses.items() if count >= enough}
    return general


def _common_words(comments: Sequence[Comment]) -> set[str]:
    return common_words(comments[0].tokens, np.array([each.row for each in comments]))
