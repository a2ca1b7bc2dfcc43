"""An item's reviews as one document: the sentences to pick from, and how many may be picked."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
import pandas as pd

from crowdvoice.core.hashing import hash_text
from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.preparation import in_reading_order
from crowdvoice.core.text import Sentence, count_words, has_markup, normalise
from crowdvoice.models.digest.options import DigestSettings
from crowdvoice.models.state import Array
from crowdvoice.models.terms import content_words

# Methods compare sentences in pairs, so a larger item is cut into documents of about this size.
MAX_SENTENCES = 1500
# "Enjoy!" only ever fills the last gap of a digest, and says nothing there.
MIN_WORDS = 4


@dataclass(frozen=True)
class Quote:
    """A sentence of a review. `position` counts the review's sentences from 0."""

    review_id: str
    position: int
    start: int
    end: int
    text: str
    terms: list[str]
    words: int
    sentence: Sentence


@dataclass(frozen=True)
class Document:
    """Quotes in reading order, each with a cost against the digest's `room`.

    A word limit is never passed. A ratio is the paper's: picking goes on until it is reached, so
    the last sentence `may_overrun`.
    """

    quotes: list[Quote]
    costs: Array
    room: float
    may_overrun: bool


class Selection:
    """The quotes picked so far, and those still `open` to be picked."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._room = document.room
        self.picked: list[int] = []
        self.open = np.ones(len(document.quotes), dtype=bool)
        self._close_what_does_not_fit()

    def add_best(self, scores: Array) -> int:
        """Pick the open quote with the highest score, the earliest among equals."""
        index = int(np.where(self.open, scores, -np.inf).argmax())
        self.picked.append(index)
        self.open[index] = False
        self._room -= self._document.costs[index]
        self._close_what_does_not_fit()
        return index

    def _close_what_does_not_fit(self) -> None:
        document = self._document
        self.open &= self._room > 0 if document.may_overrun else document.costs <= self._room


def pick_by_score(document: Document, scores: Array) -> list[int]:
    """The best-scoring quotes that fit."""
    selection = Selection(document)
    while selection.open.any():
        selection.add_best(scores)
    return selection.picked


def make_documents(reviews: pd.DataFrame, options: DigestSettings) -> list[Document]:
    """One item's document. A large item gives a sample, or under a ratio several documents."""
    supported = reviews[reviews["language"].isin(SUPPORTED_LANGUAGES)]
    distinct = in_reading_order(reviews if supported.empty else supported).drop_duplicates(
        "text_hash"
    )
    count = ceil(distinct["sentences"].map(len).sum() / MAX_SENTENCES)
    if count == 1:
        shares = [distinct]
    else:
        share_of = np.array([int(text_hash, 16) % count for text_hash in distinct["text_hash"]])
        taken = np.unique(share_of)[: None if options.ratio else 1]
        shares = [distinct[share_of == share] for share in taken]

    seen: set[str] = set()
    documents = []
    for share in shares:
        if quotes := _worth_quoting(list(_distinct_quotes(share, seen))):
            documents += _within_limit(quotes, share, options)
    return documents


def _distinct_quotes(reviews: pd.DataFrame, seen: set[str]) -> Iterator[Quote]:
    for review_id, text, sentences in zip(
        reviews["review_id"], reviews["text"], reviews["sentences"], strict=True
    ):
        for position, sentence in enumerate(sentences):
            start, end = int(sentence["start"]), int(sentence["end"])
            said = text[start:end]
            if (key := hash_text(normalise(said))) not in seen:
                seen.add(key)
                terms = content_words(sentence)
                yield Quote(
                    review_id, position, start, end, said, terms, count_words(said), sentence
                )


def _worth_quoting(quotes: list[Quote]) -> list[Quote]:
    """Leaves out links and markup, and short sentences unless they are most of what was written."""
    quotes = [quote for quote in quotes if not has_markup(quote.text)] or quotes
    full = [quote for quote in quotes if quote.terms and quote.words >= MIN_WORDS]
    if len(full) > len(quotes) / 2:
        return full
    return [quote for quote in quotes if quote.terms] or quotes


def _within_limit(
    quotes: list[Quote], reviews: pd.DataFrame, options: DigestSettings
) -> list[Document]:
    # One enormous review can overfill a share by itself.
    pieces = [
        quotes[at : at + 2 * MAX_SENTENCES] for at in range(0, len(quotes), 2 * MAX_SENTENCES)
    ]
    if options.ratio is None:
        fitting = [quote for quote in pieces[0] if quote.words <= options.words]
        if not fitting:
            pieces[0] = [_shorten(quote, options.words) for quote in pieces[0]]
        costs = np.array([max(quote.words, 1) for quote in pieces[0]])
        return [Document(pieces[0], costs, options.words, may_overrun=False)]
    source_bytes = sum(len(text.encode()) for text in reviews["text"])
    sizes = [np.array([len(quote.text.encode()) for quote in piece]) for piece in pieces]
    room_a_byte = options.ratio * source_bytes / sum(costs.sum() for costs in sizes)
    return [
        Document(piece, costs, room_a_byte * costs.sum(), may_overrun=True)
        for piece, costs in zip(pieces, sizes, strict=True)
    ]


def _shorten(quote: Quote, words: int) -> Quote:
    """The quote's first words: an item whose every sentence is too long still gets a digest."""
    lengths = range(1, len(quote.text) + 1)
    length = bisect_right(lengths, words, key=lambda length: count_words(quote.text[:length]))
    text = quote.text[: max(length, 1)].rstrip()
    return replace(quote, end=quote.start + len(text), text=text, words=count_words(text))
