"""Reading values out of HTML."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urljoin, urlsplit

from parsel import Selector

from crowdvoice.crawlers.endings import UnknownLayoutError
from crowdvoice.crawlers.parsers.page import Review

UNSEEN = "script, style, noscript, template"
MAX_COUNT_DIGITS = 18
LINE_BREAKING_TAGS = {"br", "p", "div", "li"}
# Narrower than \s: an ideographic space is part of what a reviewer wrote.
SPACES = re.compile(r"[ \t\r\n\f\xa0]+")


def parse_html(html: str) -> Selector:
    # Left to guess, parsel would take a body such as "404" for JSON.
    return Selector(body=html.encode() or b" ", encoding="utf-8", type="html")


def text_of(nodes: Sequence[Selector], without: str = UNSEEN) -> str:
    """The first node's text as a browser lays it out, less what matches the CSS `without`."""
    if not nodes:
        return ""
    skipped = {node.root for node in nodes[0].css(without)}
    lines = "".join(_pieces(nodes[0].root, skipped)).split("\n")
    return "\n".join(filter(None, (SPACES.sub(" ", line).strip() for line in lines)))


def _pieces(root: Any, skipped: set[Any]) -> Iterator[str]:
    """The text under an lxml element. Not recursive, as unclosed tags can nest without limit."""
    ahead = [root]
    while ahead:
        node = ahead.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node.tag, str) and node not in skipped:  # a comment's tag is no string
            edge = "\n" if node.tag in LINE_BREAKING_TAGS else ""
            yield edge + SPACES.sub(" ", node.text or "")
            ahead.append(edge)
            for child in reversed(node):
                ahead += [SPACES.sub(" ", child.tail or ""), child]


def whole_numbers(text: str) -> list[int]:
    """Every count in a sentence, whatever separates its thousands."""
    found = re.findall(r"\d+(?:[.,'’\s]\d{2,3}(?!\d))*", text)
    digits = (re.sub(r"\D", "", number) for number in found)
    return [int(number) for number in digits if len(number) <= MAX_COUNT_DIGITS]


def link(base: str, href: str | None) -> str | None:
    """The address that a link leads to; None for a script, an anchor or no link."""
    if not href or href.startswith("#"):
        return None
    try:
        url = urljoin(base, href.strip())
        return url if urlsplit(url).scheme in {"http", "https", ""} else None
    except ValueError:
        return None


def require_field(reviews: list[Review], field: str, name: str) -> None:
    """Refuse a page on which no review has a field: it has moved, and would be lost unnoticed."""
    if reviews and all(getattr(review, field) is None for review in reviews):
        raise UnknownLayoutError(f"no review has a {name} that can be read")
