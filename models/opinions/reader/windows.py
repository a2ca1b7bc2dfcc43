"""A review as the transformer sees it: stretches of tokens that end where a piece ends."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from crowdvoice.core.text import MARKUP
from crowdvoice.models.nlp.hashed_words import EMOJI
from crowdvoice.models.opinions.cutting import ENTITY
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.state import Array

WINDOW_TOKENS = 160
# One piece of rare characters can fill more than a window. The transformer has 512 positions.
MAX_TOKENS = 500
AFTER_A_TITLE = " | "

_REWRITTEN = re.compile(
    rf"(?P<markup>(?i:{MARKUP.pattern}))|(?P<entity>{ENTITY})|(?P<emoji>[{EMOJI}])(?:\W?(?P=emoji))*"
    r"|(?P<shout>\b[A-ZÀ-ÞА-ЯЁ]{2,}\b)|(?P<quote>[’´])|(?P<tint>[\ufe0f\u200d\U0001f3fb-\U0001f3ff])"
)


@dataclass(frozen=True)
class Window:
    """For each token: its id, the number of its piece, and its offsets into that piece's field."""

    ids: Array
    piece: Array
    start: Array
    end: Array

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, tokens: slice) -> "Window":
        return Window(self.ids[tokens], self.piece[tokens], self.start[tokens], self.end[tokens])


def tokenise(pieces: Pieces, reviews: Array, tokeniser: Tokenizer) -> Iterator[Window]:
    """Each of these reviews whole. All must have a piece.

    A token between two pieces, such as a comma, counts to the one before it.
    """
    shown = [_shown(*pieces.fields[2 * at : 2 * at + 2]) for at in reviews.tolist()]
    encoded = tokeniser.encode_batch([text for text, _ in shown], add_special_tokens=False)
    for at, (text, origins), tokens in zip(reviews.tolist(), shown, encoded, strict=True):
        ids, offsets = tokens.ids, tokens.offsets
        own = np.arange(*pieces.review_edges[at : at + 2])
        # Offsets count through the title and on through the text, as `origins` do.
        shift = np.where(pieces.field[own] % 2, len(pieces.fields[2 * at]), 0)
        # A token's offsets may take in the space before it.
        spans = [(first + text[first : end - 1].startswith(" "), end - 1) for first, end in offsets]
        first, last = origins[np.array(spans, int).reshape(-1, 2).T]
        piece = (np.searchsorted(pieces.start[own] + shift, first, "right") - 1).clip(min=0)
        yield Window(np.array(ids, int), own[piece], first - shift[piece], last + 1 - shift[piece])


def split(review: Window, pieces: Pieces, size: int = WINDOW_TOKENS) -> Iterator[Window]:
    """Into windows of about equal size. They end with a sentence where they can."""
    cuts = np.flatnonzero(np.diff(review.piece)) + 1
    start = 0
    while (left := len(review) - start) > size and len(cuts := cuts[cuts > start]):
        ideal = start + left / np.ceil(left / size)
        near = cuts[: max(np.searchsorted(cuts, start + size, "right"), 1)]
        end = near[(np.abs(near - ideal) + size / 3 * ~pieces.opens[review.piece[near]]).argmin()]
        yield review[start:end][:MAX_TOKENS]
        start = end
    if left:
        yield review[start:][:MAX_TOKENS]


def rows_of(windows: Iterable[Window], tokeniser: Tokenizer) -> list[list[int]]:
    """Their ids, between the tokens that open and close a text."""
    opening, closing = tokeniser.encode("").ids
    return [[opening, *each.ids.tolist(), closing] for each in windows]


def _shown(title: str, text: str) -> tuple[str, Array]:
    """One string for the tokeniser, and where each of its characters came from."""
    parts: list[tuple[str, Any]] = []
    for field, shift in ((title, 0), (text, len(title))):
        if shift:
            parts.append((AFTER_A_TITLE, [shift - 1] * len(AFTER_A_TITLE)))
        done = 0
        for found in _REWRITTEN.finditer(field):
            start, end, new = *found.span(), _rewritten(found)
            parts.append((field[done:start], np.arange(done, start) + shift))
            parts.append((new, np.linspace(start, end - 1, len(new)).round() + shift))
            done = end
        parts.append((field[done:], np.arange(done, len(field)) + shift))
    strings, origins = zip(*parts, strict=True)
    return "".join(strings), np.concatenate(origins).astype(int)


def _rewritten(found: re.Match[str]) -> str:
    """The base model barely tells one emoji from another, and spells out a shouted word."""
    match found.lastgroup:
        case "emoji":
            return f" {unicodedata.name(found['emoji'], '').lower()} emoji "
        case "entity":
            return html.unescape(found[0])
        case "shout":
            return found[0].lower()
        case "quote":
            return "'"
        case "markup":
            return " "
    return ""
