"""Remembers what a function says of each word."""

from collections.abc import Callable
from typing import TypeVar

Answer = TypeVar("Answer")
MOST_WORDS = 200_000


class _Answers(dict[str, Answer]):
    def __init__(self, of_word: Callable[[str], Answer]) -> None:
        self._of_word = of_word

    def __missing__(self, word: str) -> Answer:
        if len(self) >= MOST_WORDS:
            self.clear()
        self[word] = answer = self._of_word(word)
        return answer


def remembered(of_word: Callable[[str], Answer]) -> Callable[[str], Answer]:
    """It forgets all when it is full. `lru_cache` would reorder its words at each look-up."""
    return _Answers(of_word).__getitem__
