"""Many short arrays laid end to end, such as one for each text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Ragged:
    """Rows of unequal `sizes`."""

    values: Array
    sizes: Array

    @cached_property
    def edges(self) -> Array:
        return edges_of(self.sizes)

    def __getitem__(self, row: int) -> Array:
        return self.values[self.edges[row] : self.edges[row + 1]]

    def take(self, rows: Array) -> "Ragged":
        return Ragged(self.values[ranges(self.edges[rows], self.edges[rows + 1])], self.sizes[rows])

    def where(self, is_kept: Array) -> "Ragged":
        return Ragged(self.values[is_kept], self.reduce(np.add, is_kept))

    def part(self, first: int, count: int) -> "Ragged":
        sizes = self.sizes[first : first + count]
        return Ragged(self.values[self.edges[first] : self.edges[first + len(sizes)]], sizes)

    def reduce(self, how: np.ufunc, of_values: Array) -> Array:
        """Over each row, given something for each value. An empty row gives 0."""
        starts, is_filled = self._filled
        found = how.reduceat(of_values, starts)
        reduced = np.zeros(len(self.sizes), found.dtype)
        reduced[is_filled] = found
        return reduced

    @cached_property
    def _filled(self) -> tuple[Array, Array]:
        is_filled = self.sizes > 0
        return self.edges[:-1][is_filled], is_filled


def edges_of(lengths: Any) -> Array:
    """Where each of some rows starts when they are laid end to end, and where the last ends."""
    edges = np.zeros(len(lengths) + 1, np.int64)
    edges[1:] = lengths
    return edges.cumsum(out=edges)


def owners(edges: Array) -> Array:
    """For each member of the rows, its row's number."""
    return np.repeat(np.arange(len(edges) - 1, dtype=np.int32), np.diff(edges))


def ranges(firsts: Array, ends: Array) -> Array:
    """Every number from each first up to its end."""
    edges = edges_of(ends - firsts)
    numbers: Array = np.repeat(firsts - edges[:-1], ends - firsts)
    numbers += np.arange(edges[-1])
    return numbers


def last_where(holds: Array) -> Array:
    """For each place, the nearest at or before it where this holds; else -1."""
    return np.maximum.accumulate(np.where(holds, np.arange(len(holds)), -1))


def changes(values: Array) -> Array:
    """Whether each differs from the one before. The first does."""
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return differs


def first_holding(conditions: Sequence[Array], choices: Sequence[int], otherwise: int) -> Array:
    """As `np.select` for small whole numbers, with no branch that the processor must guess."""
    chosen = np.full(len(conditions[0]), otherwise, np.int8)
    for holds, choice in zip(conditions[::-1], choices[::-1], strict=True):
        chosen += holds * (np.int8(choice) - chosen)
    return chosen


def paired(first: Array, second: Array | int = 0) -> Array:
    """One number for each two. It is negative if either is."""
    pairs: Array = first.astype(np.int64, copy=False) << 32 | second
    return pairs


def count_in(counts: Array, firsts: Array, ends: Array) -> Array:
    """The sum of whole numbers or of truths, from each first up to its end."""
    before = edges_of(counts)
    return before[ends] - before[firsts]
