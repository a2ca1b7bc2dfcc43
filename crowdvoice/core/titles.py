"""Tells a title that a person wrote from one that a site made up."""

import re

from crowdvoice.core.text import normalise

_STOCK = re.compile(r"(one|two|three|four|five|[1-5]) stars?|[一二三四五]星|.* customer review")
_ELLIPSES = ("...", "…")


def is_written(title: str, text: str) -> bool:
    """Not "Five Stars", not cut off with an ellipsis, and not the text's own opening."""
    plain, bare = normalise(title), title.strip()
    if _says_nothing(plain) or bare.endswith(_ELLIPSES) or bare.startswith(_ELLIPSES):
        return False
    return not f"{normalise(text[: 2 * len(title)])} ".startswith(f"{plain} ")


def is_placeholder(title: str) -> bool:
    """Empty, or one that says nothing of the review, such as "Five Stars"."""
    return _says_nothing(normalise(title))


def _says_nothing(plain: str) -> bool:
    return not plain or _STOCK.fullmatch(plain) is not None
