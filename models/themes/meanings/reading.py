"""Encodes opinions with the transformer and its head. Only a cache miss imports this module."""

from collections.abc import Mapping, Sequence

import numpy as np
from tokenizers import Tokenizer

from crowdvoice.core.progress import track
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.tuned_bert import apply_head, load_bert, load_tokeniser
from crowdvoice.models.state import Array

MAX_TOKENS = 48


class Reading:
    def __init__(self, base: Checkpoint, learned: Mapping[str, Array], device: str) -> None:
        self._learned, self._tokeniser = learned, load_tokeniser(base)
        self._bert = load_bert(base, learned, device)

    def encode(self, texts: Sequence[str]) -> Array:
        found = self._bert.states(rows_of(texts, self._tokeniser))
        label = f"encoding {len(texts):,} opinions"
        means = {at: states.mean(axis=0) for at, states in track(found, label, len(texts))}
        return apply_head(self._learned, "head", np.array([means[at] for at in range(len(texts))]))


def rows_of(texts: Sequence[str], tokeniser: Tokenizer) -> list[list[int]]:
    """In lower case, since the base model spells out a shouted word."""
    plain = [text.lower().replace("’", "'") for text in texts]
    rows = (each.ids for each in tokeniser.encode_batch_fast(plain))
    return [[*row[:-1][: MAX_TOKENS - 1], row[-1]] for row in rows]
