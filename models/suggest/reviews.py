"""Many works' reviews as columns. Texts and tokens are costly, so they are read on demand."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.nlp.ragged import edges_of, ranges
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

_SORTED_BY = ("text_hash", "grade", "label", "text", "extra")
COMMENTS_READ, STRAY_SHARE = 400, 0.006


class Reviews:
    """The lists go by work and then by hash, and `rows` has each one's place in the frame."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        work = frame.groupby(ITEM_KEY).ngroup().to_numpy(int)
        table = pa.table({"work": work, **{name: pa.array(frame[name]) for name in _SORTED_BY}})
        order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
        self.rows, self.edges = order.to_numpy().astype(int), edges_of(np.bincount(work))
        self.text_hashes, self.languages, self.grades, self.labels, self.extras = (
            pa.array(frame[name]).take(order).to_pylist()
            for name in ("text_hash", "language", "grade", "label", "extra")
        )
        self._is_first = np.arange(len(work)) - self.edges[work[self.rows]] < COMMENTS_READ

    @cached_property
    def texts(self) -> list[str]:
        texts: list[str] = self.frame["text"].iloc[self.rows].tolist()
        return texts

    @cached_property
    def tokens(self) -> Tokens:
        """In the frame's order."""
        return Tokens.of(self.frame)

    def common_words(self, own: slice) -> set[str]:
        tokens, rows = self._first_tokens
        return common_words(tokens, rows[own])

    @cached_property
    def _first_tokens(self) -> tuple[Tokens, Array]:
        """Of the reviews that `common_words` reads, with each one's number among them."""
        is_read = np.zeros(len(self.rows), bool)
        is_read[self.rows] = self._is_first
        return Tokens.of(self.frame[["sentences"]][is_read]), np.cumsum(is_read)[self.rows] - 1


def common_words(tokens: Tokens, rows: Array) -> set[str]:
    """The words of the first of these reviews. Among many, one that few use has strayed in."""
    read = rows[:COMMENTS_READ]
    firsts, ends = (tokens.sentence_edges[tokens.review_edges[at]] for at in (read, read + 1))
    words = tokens.word[ranges(firsts, ends)]
    if (most_strays := STRAY_SHARE * len(read)) >= 1:
        uses = pd.unique(np.repeat(read << 32, ends - firsts) | words)
        words = np.flatnonzero(np.bincount(uses & (1 << 32) - 1) > most_strays)
    return set(map(tokens.words.__getitem__, words.tolist()))
