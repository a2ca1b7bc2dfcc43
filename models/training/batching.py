"""Texts as a network takes them: in known words, and in batches that need little padding."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import ceil
from typing import TypeVar

import numpy as np

T = TypeVar("T")

# Rows are sorted within pools of this many batches, so that each epoch mixes them anew.
BATCHES_A_POOL = 50


class TrainingBatches:
    """A step's row numbers depend on the seed and the step alone, so a run can resume anywhere."""

    def __init__(self, lengths: Sequence[int], size: int, seed: int) -> None:
        self.an_epoch = ceil(len(lengths) / size)
        self._lengths, self._size, self._seed = np.array(lengths), size, seed
        self._epoch = lru_cache(maxsize=1)(self._shuffle)

    def __getitem__(self, step: int) -> list[int]:
        epoch, place = divmod(step, self.an_epoch)
        return self._epoch(epoch)[place]

    def _shuffle(self, epoch: int) -> list[list[int]]:
        draw = np.random.default_rng([self._seed, epoch])
        order = draw.permutation(len(self._lengths))
        pools = np.arange(len(order)) // (BATCHES_A_POOL * self._size)
        batches = np.array_split(order[np.lexsort((self._lengths[order], pools))], self.an_epoch)
        return [batches[at].tolist() for at in draw.permutation(self.an_epoch)]


def within_tokens(lengths: Sequence[int], most_tokens: int) -> Iterator[list[int]]:
    """Every row number once, longest first. With its padding, a batch has `most_tokens` at most."""
    order = sorted(range(len(lengths)), key=lambda at: -lengths[at])
    start = 0
    while start < len(order):
        size = max(most_tokens // lengths[order[start]], 1)
        yield order[start : start + size]
        start += size


def both_ends(tokens: list[T], most: int) -> list[T]:
    """A long review gives its verdict first or last."""
    return tokens if len(tokens) <= most else tokens[: most // 2] + tokens[-(most // 2) :]


def commonest_words(texts: Iterable[list[str]], least_uses: int, most: int) -> list[str]:
    """By how many texts use each."""
    uses = Counter(word for text in texts for word in set(text))
    common = (word for word, count in uses.items() if count >= least_uses)
    return sorted(common, key=lambda word: (-uses[word], word))[:most]
