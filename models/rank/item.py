"""An item as every method sees it: its distinct texts, in an order that row order cannot change."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdvoice.core.preparation import in_reading_order
from crowdvoice.core.progress import track
from crowdvoice.core.ragged import edges_of
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.rank.near_duplicates import find_originals
from crowdvoice.models.rank.texts import HashedTexts, Texts
from crowdvoice.models.state import Array


@dataclass(frozen=True)
class Item:
    """One item's reviews, with copies collapsed.

    Attributes:
        texts: one for each set of copies.
        languages: a number for each text's language.
        authors: each text's index with each known author of its copies.
        rows: every review's place among the reviews given, oldest first.
        text_of: for each review, the index of its text.
    """

    texts: Texts
    languages: Array
    authors: list[tuple[int, str]]
    rows: Array
    text_of: Array


def read_items(reviews: pd.DataFrame, label: str = "rank") -> Iterator[Item]:
    """In the order of their keys. An item's texts are in the order of their hashes."""
    if reviews.empty:
        return
    item = reviews.groupby(ITEM_KEY).ngroup().to_numpy()
    dated = reviews[["posted_at", "review_id"]].reset_index(drop=True)
    rows = in_reading_order(dated).index.to_numpy()
    rows = rows[np.argsort(item[rows], kind="stable")]
    copies = (item * len(item) + reviews["text_hash"].factorize(sort=True)[0])[rows]
    _, firsts, distinct_of = np.unique(copies, return_index=True, return_inverse=True)
    distinct = Texts(HashedTexts.of(reviews), rows[firsts])
    kept, kept_of = np.unique(find_originals(distinct, item[distinct.rows]), return_inverse=True)
    texts, text_of = distinct[kept], kept_of[distinct_of]
    languages = reviews["language"].factorize()[0][texts.rows]
    author_ids = reviews["author_id"].fillna("").iloc[rows].tolist()
    row_edges, text_edges = (edges_of(np.bincount(item[each])) for each in (rows, texts.rows))
    for number in track(range(len(row_edges) - 1), label):
        own, among = slice(*row_edges[number : number + 2]), text_edges[number : number + 2]
        indexes, own_texts = text_of[own] - among[0], np.arange(*among)
        signed = dict.fromkeys(zip(indexes.tolist(), author_ids[own], strict=True))
        authors = [pair for pair in signed if pair[1]]
        yield Item(texts[own_texts], languages[own_texts], authors, rows[own], indexes)
