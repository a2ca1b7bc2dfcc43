"""Phrases that messages and pages share."""

import re


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def without_credentials(text: str) -> str:
    """Other programs' errors quote addresses whole, with any password or token in them."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
