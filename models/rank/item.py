"""An item as every method sees it: its distinct texts, in an order that row order cannot change."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from crowdvoice.core.progress import track
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.rank.copies import find_originals
from crowdvoice.models.rank.wording import Wording
from crowdvoice.models.state import Array


@dataclass(frozen=True)
class Item:
    """One item's reviews, with copies collapsed.

    Attributes:
        texts: one for each set of copies.
        languages: of each text.
        authors: for each text, the known authors of its copies.
        review_ids: every review, oldest first.
        text_of: for each review, the index of its text.
    """

    domain: str
    item_id: str
    texts: list[Wording]
    languages: Array
    authors: list[list[str]]
    review_ids: Array
    text_of: Array


def read_items(reviews: pd.DataFrame, label: str = "rank") -> Iterator[Item]:
    ordered = reviews.sort_values(["posted_at", "review_id"])
    ids, hashes, sentences, languages = (
        ordered[c].to_numpy() for c in ("review_id", "text_hash", "sentences", "language")
    )
    author_ids = ordered["author_id"].fillna("").to_numpy()
    groups = cast(dict[tuple[str, str], Array], ordered.groupby(ITEM_KEY).indices)
    for key in track(sorted(groups), label):
        rows = groups[key]
        _, firsts, distinct_of = np.unique(hashes[rows], return_index=True, return_inverse=True)
        distinct = [Wording.of(each) for each in sentences[rows[firsts]]]
        kept, kept_of = np.unique(find_originals(distinct), return_inverse=True)
        text_of = kept_of[distinct_of]
        authors: list[dict[str, None]] = [{} for _ in kept]
        for text, author in zip(text_of, author_ids[rows], strict=True):
            if author:
                authors[text][author] = None
        texts = [distinct[index] for index in kept]
        spoken = languages[rows[firsts[kept]]]
        yield Item(*key, texts, spoken, list(map(list, authors)), ids[rows], text_of)
