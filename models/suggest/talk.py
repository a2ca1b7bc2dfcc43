"""What an item's comments talk of."""

import numpy as np
import pandas as pd

from crowdvoice.models.nlp.ragged import ranges
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

COMMENTS_READ, STRAY_SHARE = 400, 0.006


def talked_of(tokens: Tokens, rows: Array) -> set[str]:
    """The words of the first of these reviews. Among many, one that few use has strayed in."""
    read = rows[:COMMENTS_READ]
    firsts, ends = (tokens.sentence_edges[tokens.review_edges[at]] for at in (read, read + 1))
    words = tokens.word[ranges(firsts, ends)]
    if (most_strays := STRAY_SHARE * len(read)) >= 1:
        uses = pd.unique(np.repeat(read << 32, ends - firsts) | words)
        words = np.flatnonzero(np.bincount(uses & (1 << 32) - 1) > most_strays)
    return set(map(tokens.words.__getitem__, words.tolist()))
