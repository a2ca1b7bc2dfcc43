"""How lower-case tokens become a draft, and back."""

import re
from collections.abc import Iterable
from functools import lru_cache

from crowdvoice.core.language import has_han
from crowdvoice.core.text import split_words

_CHINESE_MARKS = str.maketrans(",.!?", "，。！？")
_BEFORE_MARK = re.compile(r" (?=[,.!?])")
_NEEDS_CAPITAL = re.compile(r"(?:^|(?<=[.!?] ))\w|\bi\b")


def detokenise(tokens: Iterable[str]) -> str:
    """With its capitals, and a full stop if it has no other."""
    text = " ".join(tokens).strip(" ,")
    text += "" if text.endswith(tuple(".!?。")) else " ."
    if has_han(text):
        return text.replace(" ", "").translate(_CHINESE_MARKS)
    return _NEEDS_CAPITAL.sub(lambda found: found[0].upper(), _BEFORE_MARK.sub("", text))


def join_remarks(first: str, second: str) -> str:
    return detokenise([first, "," if has_han(first) else ".", second])


# Each screen of a draft asks again, and remarks recur from item to item.
@lru_cache(maxsize=20_000)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(split_words(text))
