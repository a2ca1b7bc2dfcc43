"""Reviews as sequences of numbers for PBLM: their words, and the pivot that follows each word."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array
from crowdvoice.models.training.batching import both_ends
from crowdvoice.models.training.torch_support import send

MAX_TOKENS = 200
# The class of a word that no pivot follows. The pivots count from 1.
NONE = 0


def next_pivots(tokens: Tokens, pivots: list[str]) -> Array:
    """For each token: the pivot pair that follows it, or else the pivot word, or else `NONE`.

    A word that ends a pivot pair is not predicted again.
    """
    numbers = {word: number for number, word in enumerate(tokens.words)}
    size = len(numbers)
    firsts, lasts = tokens.word[:-1].astype(np.int64), tokens.word[1:]
    spelled = ([numbers[word] for word in pivot.split(" ")] for pivot in pivots)
    keys = pd.Index([x[0] if len(x) == 1 else (x[0] + 1) * size + x[1] for x in spelled])
    pair, alone = (keys.get_indexer(pd.Index(x)) + 1 for x in ((firsts + 1) * size + lasts, lasts))
    pair[tokens.opens_sentence[1:]] = NONE
    alone[pair != NONE] = NONE
    next_pair = np.append(pair[1:], NONE)
    following = np.where(next_pair == NONE, alone, next_pair) * (np.diff(tokens.review) == 0)
    return np.append(following, NONE)


def by_review(tokens: Tokens, values: Array) -> list[Tensor]:
    """From a value for each token. A long review keeps its two ends."""
    parts = np.split(values, tokens.sentence_edges[tokens.review_edges[1:-1]])
    return [torch.tensor(both_ends(part.tolist(), MAX_TOKENS)) for part in parts]


def padded(sequences: list[Tensor], rows: Array, device: torch.device, filler: int = 0) -> Tensor:
    return send(pad_sequence([sequences[at] for at in rows], True, filler), device)
