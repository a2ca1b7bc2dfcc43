"""Reviews, cut wherever an opinion could end. A method joins the pieces again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from crowdvoice.core.text import MISSING
from crowdvoice.core.titles import is_written
from crowdvoice.models.opinions.cutting import cut
from crowdvoice.models.state import Array


@dataclass(frozen=True)
class Pieces:
    """In reading order: each review's title, then its text.

    Attributes:
        fields: review n's title is at 2n, and its text at 2n + 1.
        field: for each piece, its place in `fields`. `start` and `end` are offsets into that.
        opens: whether a sentence may start with it.
    """

    fields: Sequence[str]
    field: Array
    start: Array
    end: Array
    opens: Array

    @classmethod
    def of(cls, reviews: pd.DataFrame) -> "Pieces":
        """A title that a site made up, or that repeats the text's opening, is left out."""
        pairs = zip(reviews["title"].fillna("").tolist(), reviews["text"].tolist(), strict=True)
        fields: list[str] = []
        for title, text in pairs:
            fields += title if title and is_written(title, text) else "", text
        return cls.of_fields(fields)

    @classmethod
    def of_fields(cls, fields: Sequence[str]) -> "Pieces":
        return cls(fields, *cut(["" if x.strip(" .").lower() in MISSING else x for x in fields]))

    def of_reviews(self, first: int, end: int) -> "Pieces":
        own = slice(*self.review_edges[[first, end]])
        places = self.field[own] - 2 * first, self.start[own], self.end[own], self.opens[own]
        return Pieces(self.fields[2 * first : 2 * end], *places)

    def __len__(self) -> int:
        return len(self.field)

    @property
    def review(self) -> Array:
        return self.field // 2

    @cached_property
    def review_edges(self) -> Array:
        """Review n has the pieces from edge n up to edge n + 1."""
        return np.searchsorted(self.review, np.arange(len(self.fields) // 2 + 1))

    @cached_property
    def texts(self) -> list[str]:
        places = zip(self.field.tolist(), self.start.tolist(), self.end.tolist(), strict=True)
        return [self.fields[at][start:end] for at, start, end in places]
