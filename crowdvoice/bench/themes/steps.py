"""Draws the examples that one step of tuning compares."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crowdvoice.bench.themes.own_sets import ASIDES, STRAYS, LabelledPoint, Product

# A step compares the opinions of one product, as grouping will.
POINTS_A_STEP, WORDINGS_A_POINT, VERDICTS_A_STEP, STRAYS_A_STEP = 24, 3, 10, 4
POINTS_A_SUBJECT = 5
# An aside is too little for a point, and enough for a theme.
ASIDE_CONCRETE = 0.3
STATEMENT_SHARE, SUBJECT_SHARE = 0.5, 0.4
UNKNOWN, STRAY = -1, -2


class Example(NamedTuple):
    """`point` and `subject` are numbers within the step."""

    text: str
    point: int = UNKNOWN
    subject: int = UNKNOWN
    is_concrete: float = np.nan
    is_statement: float = np.nan


def draw_steps(
    products: Sequence[Product], count: int, draw: np.random.Generator
) -> list[list[Example]]:
    sizes = np.array([sum(len(point.wordings) for point in each.points) for each in products])
    turns = draw.choice(len(products), count, p=sizes / sizes.sum())
    return [draw_step(products[at], draw) for at in turns]


def draw_step(product: Product, draw: np.random.Generator) -> list[Example]:
    def some(texts: Sequence[str], most: int) -> list[str]:
        return [texts[at] for at in draw.permutation(len(texts))[:most]]

    points = _of_few_subjects(product.points, draw)
    subjects = sorted({each.subject for each in points})
    step = [
        Example(x, subject=at) for at, x in enumerate(subjects) if draw.random() < SUBJECT_SHARE
    ]
    for at, point in enumerate(points):
        subject, texts = subjects.index(point.subject), some(point.wordings, WORDINGS_A_POINT)
        if point.kind == ASIDES:
            step += (Example(x, STRAY, subject, ASIDE_CONCRETE, 0) for x in texts)
        elif point.kind == STRAYS:
            step += (Example(x, STRAY, subject, 1) for x in texts)
        else:
            step += (Example(x, at, subject, 1, product.is_statement.get(x, np.nan)) for x in texts)
            if len(texts) == 1 or draw.random() < STATEMENT_SHARE:
                step.append(Example(point.statement, at, subject, 1, 1))
    verdicts = some(product.verdicts, min(VERDICTS_A_STEP, len(product.verdicts) // 2))
    step += (Example(text, is_concrete=0, is_statement=0) for text in verdicts)
    return step + [Example(x, STRAY, is_concrete=1) for x in some(product.strays, STRAYS_A_STEP)]


def _of_few_subjects(
    points: Sequence[LabelledPoint], draw: np.random.Generator
) -> list[LabelledPoint]:
    """Points on one subject are the hardest to tell apart, so they are drawn together."""
    known = [each for each in points if each.wordings]
    chances = np.sqrt([len(each.wordings) for each in known])
    of_subject: dict[str, list[LabelledPoint]] = defaultdict(list)
    for at in draw.choice(len(known), len(known), False, chances / chances.sum()):
        of_subject[known[at].subject].append(known[at])
    return [x for each in of_subject.values() for x in each[:POINTS_A_SUBJECT]][:POINTS_A_STEP]
