"""The one `map` that prepare and score go through, and that a cluster can replace."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def map_pieces(work: Callable[[Piece], Result], pieces: Iterable[Piece]) -> Iterator[Result]:
    """`work` is pure, and its results come in the order of the pieces."""
    return map(work, pieces)
