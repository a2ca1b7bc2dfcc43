"""What a method says of each piece, and how the pieces then become opinions."""

import re

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from crowdvoice.models.opinions.cutting import LINKS, UNSPACED_LINKS
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.state import Array

# The columns of a piece's scores. The first four sum to 1. `CONTINUES` is the probability that
# the piece belongs to the opinion before it. The target's offsets count from the piece's start.
NEGATIVE, POSITIVE, NEUTRAL, NONE, REQUEST, CONTINUES, TARGET_START, TARGET_END = range(8)
KINDS, PROBABILITIES, COLUMNS = 4, 6, 8
SENTIMENTS = ("negative", "positive", "neutral")
# A missed complaint costs more than a false one. The development reviews gave this weight.
COMPLAINT_WEIGHT = 1.25
DECIMALS = 3

# A conjunction, or the bullet of a list.
_OPENING_LINK = re.compile(rf"(?:(?:{LINKS})\s+|{UNSPACED_LINKS}|[-–*+>]+\s+)(?=\w)", re.IGNORECASE)


def probabilities_of(logits: Array) -> Array:
    return np.hstack([softmax(logits[:, :KINDS], axis=1), expit(logits[:, KINDS:])])


def without_targets(probabilities: Array) -> Array:
    return np.pad(probabilities, ((0, 0), (0, COLUMNS - PROBABILITIES)))


def join_opinions(pieces: Pieces, scores: Array) -> pd.DataFrame:
    """A row for each opinion, with the row number of its `review`."""
    weighted = scores[:, :KINDS] * np.where(np.arange(KINDS) == NEGATIVE, COMPLAINT_WEIGHT, 1)
    kind = weighted.argmax(axis=1)
    is_alike = (np.diff(kind, prepend=-1) == 0) & (np.diff(pieces.field, prepend=-1) == 0)
    joins = is_alike & (scores[:, CONTINUES] >= 0.5)
    for at in np.flatnonzero(joins & pieces.opens).tolist():
        # A line that goes on in lower case was only wrapped.
        gap = pieces.fields[pieces.field[at]][pieces.end[at - 1] : pieces.start[at]]
        joins[at] = "\n" not in gap or pieces.texts[at][0].islower()
    firsts = np.flatnonzero(~joins)
    lasts = np.append(firsts, len(pieces))[1:] - 1
    sizes = pieces.end - pieces.start
    means = (
        np.add.reduceat(scores * sizes[:, None], firsts) / np.add.reduceat(sizes, firsts)[:, None]
    )
    is_opinion = kind[firsts] != NONE
    firsts, lasts, means = firsts[is_opinion], lasts[is_opinion], means[is_opinion]
    links = map(_OPENING_LINK.match, map(pieces.texts.__getitem__, firsts.tolist()))
    skipped = np.array([link.end() if link else 0 for link in links], int)
    return pd.DataFrame(
        {
            "review": pieces.review[firsts],
            "field": pd.array(["title", "text"], "str").take(pieces.field[firsts] % 2),
            "start": pieces.start[firsts] + skipped,
            "end": pieces.end[lasts],
            "sentiment": pd.array(list(SENTIMENTS), "str").take(kind[firsts]),
            "p_negative": means[:, NEGATIVE].round(DECIMALS),
            "p_positive": means[:, POSITIVE].round(DECIMALS),
            "target": pd.array(_targets(pieces, scores, firsts, lasts, skipped), "str"),
            "is_request": means[:, REQUEST] >= 0.5,
        }
    )


def _targets(pieces: Pieces, scores: Array, firsts: Array, lasts: Array, skipped: Array) -> Array:
    """For each opinion, the first target that one of its pieces has."""
    starts, ends = scores[:, TARGET_START:].astype(int).T
    starts[firsts] = np.maximum(starts[firsts], skipped)
    having = np.append(np.flatnonzero(starts < ends), len(pieces))
    nearest = having[np.searchsorted(having, firsts)]
    targets, has_one = np.full(len(firsts), None), nearest <= lasts
    targets[has_one] = [pieces.texts[at][starts[at] : ends[at]] for at in nearest[has_one].tolist()]
    return targets
