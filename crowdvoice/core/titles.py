"""Tells a title that a person wrote from one that a site made up."""

import re

from crowdvoice.core.text import normalise

_STOCK = re.compile(r"(one|two|three|four|five|[1-5]) stars?|[一二三四五]星|.* customer review")


def is_written(title: str, text: str) -> bool:
    """Not "Five Stars", not cut off with an ellipsis, and not the text's own opening."""
    plain, bare = normalise(title), title.strip()
    is_excerpt = bare.endswith(("...", "…")) or bare.startswith(("...", "…"))
    is_opening = f"{normalise(text[: 2 * len(title)])} ".startswith(f"{plain} ")
    return not (is_placeholder(title) or is_excerpt or is_opening)


def is_placeholder(title: str) -> bool:
    """Empty, or one that says nothing of the review, such as "Five Stars"."""
    plain = normalise(title)
    return not plain or _STOCK.fullmatch(plain) is not None
