"""An item's reviews as one document: the sentences to pick from, and how many may be picked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.language import SUPPORTED_LANGUAGES, UNDETERMINED
from crowdvoice.core.preparation import in_reading_order
from crowdvoice.core.ragged import edges_of
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.text import SENTENCES_TYPE, has_markup
from crowdvoice.models.digest.sentences import Quote, Sentences
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.state import Array

# "Enjoy!" only ever fills the last gap of a digest, and says nothing there.
MIN_WORDS = 4
# Methods compare sentences in pairs, so a larger item is cut into parts ("shares") of this size.
MAX_SENTENCES = 1500


@dataclass(frozen=True)
class Document:
    """Quotes in reading order, each with a cost against the digest's `room`.

    The quotes are some `rows` of `sentences`, which the documents that were made together share.
    A word limit is never exceeded. Under a ratio, as in TP-CCI, picking goes on until the room is
    filled, so the last sentence `may_overrun`.
    """

    item: tuple[str, str]
    sentences: Sentences
    rows: Array
    costs: Array
    room: float
    may_overrun: bool

    @cached_property
    def quotes(self) -> list[Quote]:
        return list(map(self.sentences.quote, self.rows.tolist()))


class Selection:
    """The quotes picked so far, and those still `open` to be picked."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._room = document.room
        self.picked: list[int] = []
        self.open = np.ones(len(document.rows), dtype=bool)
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
    """Each item's document, in order. A large item gives a sample, or under a ratio several."""
    if reviews.empty:
        return []
    read = in_shares(reviews, only_first=options.ratio is None)
    sentences, share = Sentences(read), read["share"].to_numpy()
    is_new = ~sentences.find_repeats(read["item"].to_numpy()[sentences.review])
    is_plain = ~np.fromiter(map(has_markup, sentences.texts), bool)
    has_terms = sentences.any(sentences.is_content)
    items = read.drop_duplicates("share")[ITEM_KEY].itertuples(index=False, name=None)
    source_bytes = np.bincount(share, _bytes_of(read["text"].tolist()))
    edges = edges_of(np.bincount(share[sentences.review]))
    documents: list[Document] = []
    for item, size, first, end in zip(items, source_bytes, edges[:-1], edges[1:], strict=True):
        rows = _preferring(first + np.flatnonzero(is_new[first:end]), is_plain)
        if len(rows):
            rows = _worth_quoting(rows, has_terms, sentences.words)
            documents += _within_limit(item, sentences, rows, size, options)
    return documents


def _preferring(rows: Array, is_better: Array) -> Array:
    better: Array = rows[is_better[rows]]
    return better if len(better) else rows


def _worth_quoting(rows: Array, has_terms: Array, words: Array) -> Array:
    """Leaves out short sentences, unless they are most of what was written."""
    full: Array = rows[has_terms[rows] & (words[rows] >= MIN_WORDS)]
    return full if len(full) > len(rows) / 2 else _preferring(rows, has_terms)


def _within_limit(
    item: tuple[str, str],
    sentences: Sentences,
    rows: Array,
    source_bytes: float,
    options: DigestSettings,
) -> Iterator[Document]:
    # One enormous review can overfill a share by itself.
    pieces = [slice(at, at + 2 * MAX_SENTENCES) for at in range(0, len(rows), 2 * MAX_SENTENCES)]
    if options.ratio is None:
        rows = rows[pieces[0]]
        # An item whose every sentence is too long still gets a digest.
        if sentences.words[rows].min() > options.words:
            for row in rows.tolist():
                sentences.shorten(row, options.words)
        costs = np.maximum(sentences.words[rows], 1)
        yield Document(item, sentences, rows, costs, options.words, may_overrun=False)
        return
    costs = _bytes_of([sentences.texts[row] for row in rows.tolist()])
    room_a_byte = options.ratio * source_bytes / costs.sum()
    for piece in pieces:
        room = room_a_byte * costs[piece].sum()
        yield Document(item, sentences, rows[piece], costs[piece], room, may_overrun=True)


def _bytes_of(texts: list[str]) -> Array:
    return np.fromiter(map(len, map(str.encode, texts)), int)


def in_shares(reviews: pd.DataFrame, only_first: bool) -> pd.DataFrame:
    """Each item's distinct texts, by share and then in reading order.

    The added columns `item` and `share` number those from 0, across all the items.
    """
    rows = _distinct(reviews)
    item, share = rows["item"].to_numpy(), np.zeros(len(rows), int)
    counts = np.ceil(np.bincount(item, rows["sentences"]) / MAX_SENTENCES).astype(int)[item]
    is_cut = counts > 1
    hashes = zip(rows["text_hash"][is_cut].tolist(), counts[is_cut].tolist(), strict=True)
    share[is_cut] = [int(text_hash, 16) % count for text_hash, count in hashes]
    rows = rows.assign(share=item * counts.max() + share)
    if only_first:
        rows = rows[rows["share"] == rows.groupby("item")["share"].transform("min")]
    rows = rows.sort_values("share", kind="stable")
    taken = reviews[[*ITEM_KEY, "review_id", "text", "sentences"]].iloc[rows.index]
    return taken.assign(item=rows["item"].to_numpy(), share=rows["share"].factorize()[0])


def _distinct(reviews: pd.DataFrame) -> pd.DataFrame:
    """Only narrow columns, which are quick to sort. The index is each row's place in `reviews`."""
    rows = reviews[["review_id", "posted_at", "text_hash"]].reset_index(drop=True)
    item = reviews.groupby(ITEM_KEY).ngroup().to_numpy()
    sentences = pc.list_value_length(pa.array(reviews["sentences"], SENTENCES_TYPE))
    is_read = _in_main_language(reviews["language"], item)
    rows = rows.assign(item=item, sentences=sentences.to_numpy())[is_read]
    return in_reading_order(rows).drop_duplicates(["item", "text_hash"])


def _in_main_language(languages: "pd.Series[str]", item: Array) -> Array:
    """A digest keeps to its item's commonest language. English and Chinese count as one."""
    # "" sorts first, and so wins a tie. Text with no letters serves only where there is no other.
    named = languages.mask(languages.isin(SUPPORTED_LANGUAGES), "")
    rows = pd.DataFrame({"item": item, "language": named, "says": named != UNDETERMINED})
    counts = rows.groupby(["item", "language"], as_index=False).sum()
    main = counts.sort_values(["item", "says"], ascending=[True, False]).drop_duplicates("item")
    return np.asarray(named.array == main["language"].array.take(item))
