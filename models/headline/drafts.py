"""The headlines that a method has in mind for many reviews, before the reader has its say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crowdvoice.models.nlp.ragged import edges_of
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array


@dataclass(frozen=True)
class Drafts:
    """Review n has the drafts from edge n up to edge n + 1, best first.

    Attributes:
        merits: in log odds.
        tokens: each draft as a review of one sentence.
    """

    edges: Array
    texts: list[str]
    merits: Array
    tokens: Tokens

    @classmethod
    def of(cls, merits: Sequence[Mapping[str, float]]) -> "Drafts":
        """From each review's drafts with their merits."""
        texts = [text for own in merits for text in own]
        flat = np.array([merit for own in merits for merit in own.values()], float)
        return cls(edges_of(list(map(len, merits))), texts, flat, Tokens.of_texts(texts))
