"""A review with its opinions marked, and what those marks teach of each piece."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.scores import KINDS, NEUTRAL, NONE
from crowdvoice.models.state import Array

TITLE, TEXT = 0, 1


class Marking(Enum):
    """How much a set's marks cover, and so what an unmarked piece is known to be."""

    CLAUSES = auto()
    """Every opinion, as a whole clause."""
    WORDS = auto()
    """Every opinion, but only its judging words."""
    TARGETS = auto()
    """Only the things judged. The rest is unknown."""


class Mark(NamedTuple):
    """`kind` is a column of the scores. The offsets are into the `field`."""

    start: int
    end: int
    kind: int
    target: tuple[int, int] | None = None
    is_request: bool = False
    field: int = TEXT


@dataclass(frozen=True)
class Example:
    text: str
    marks: Sequence[Mark]
    marking: Marking
    title: str = ""


class Answers(NamedTuple):
    """For each piece: the kinds that it may have, and two answers that are NaN where unknown."""

    kinds: Array
    request: Array
    continues: Array


def pieces_of(examples: Sequence[Example]) -> Pieces:
    return Pieces.of_fields([field for each in examples for field in (each.title, each.text)])


def answers_for(examples: Sequence[Example], pieces: Pieces) -> Answers:
    edges = pieces.review_edges
    parts = (_answers(each, pieces, slice(*edges[at : at + 2])) for at, each in enumerate(examples))
    return Answers(*map(np.concatenate, zip(*parts, strict=True)))


def _answers(example: Example, pieces: Pieces, own: slice) -> Answers:
    field, start, end, opens = (
        pieces.field[own] % 2,
        pieces.start[own],
        pieces.end[own],
        pieces.opens[own],
    )
    count, sentence = len(field), opens.cumsum()
    # Where two marks share a piece, a complaint comes first.
    marks = sorted(example.marks, key=lambda mark: mark.kind)
    covers = np.array(
        [(field == x.field) & (start < x.end) & (end > x.start) for x in marks], bool
    ).reshape(len(marks), count)
    kinds, request = np.zeros((count, KINDS), bool), np.full(count, np.nan)
    is_marked = covers.sum(axis=0) > 0
    kinds[~is_marked, slice(None) if example.marking is Marking.TARGETS else NONE] = True
    for mark, covered in reversed(list(zip(marks, covers, strict=True))):
        kinds[covered] = np.arange(KINDS) == mark.kind
        if example.marking is Marking.CLAUSES:
            request[covered] = mark.is_request
        elif example.marking is Marking.WORDS:
            kinds[~is_marked & np.isin(sentence, sentence[covered]), mark.kind] = True
        else:
            # A target that is merely named counts as neutral there.
            kinds[covered, NONE] = mark.kind == NEUTRAL
    continues = np.full(count, np.nan)
    is_joined = (covers[:, 1:] & covers[:, :-1]).any(axis=0)
    is_known = is_marked[1:] & is_marked[:-1] & (example.marking is Marking.CLAUSES)
    continues[1:] = np.where(is_joined | is_known, is_joined, np.nan)
    return Answers(kinds, request, continues)
