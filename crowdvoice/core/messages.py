"""Phrases that messages and pages share."""

import re
from collections.abc import Sequence

MOST_LISTED = 8


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(things: Sequence[object]) -> str:
    more = f" and {len(things) - MOST_LISTED:,} more" if len(things) > MOST_LISTED else ""
    return ", ".join(map(str, things[:MOST_LISTED])) + more


def without_credentials(text: str) -> str:
    """Other programs' errors quote addresses whole, with any password or token in them."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
