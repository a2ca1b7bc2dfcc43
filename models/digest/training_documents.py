"""The small documents that the neural methods train on."""

from dataclasses import replace
from itertools import chain, groupby
from typing import cast

import pandas as pd

from crowdvoice.core.hashing import hash_values
from crowdvoice.core.preparation import distinct_texts
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.digest.document import Document, make_documents
from crowdvoice.models.digest.settings import DigestSettings

REVIEWS_A_DOCUMENT = 10
MAX_TRAINING_DOCUMENTS = 600
MAX_TRAINING_SENTENCES = 100


def training_documents(reviews: pd.DataFrame, options: DigestSettings) -> list[Document]:
    """Documents of ten reviews of one item, as in the paper, drawn evenly from the items."""
    distinct = distinct_texts(reviews, ITEM_KEY)
    turns = distinct.assign(turn=distinct.groupby(ITEM_KEY).cumcount() // REVIEWS_A_DOCUMENT)
    groups = cast(dict[tuple[int, str, str], list[int]], turns.groupby(["turn", *ITEM_KEY]).indices)
    # Full documents teach the most, and every item gives one before any gives a second.
    order = sorted(groups, key=lambda key: (-len(groups[key]), key[0], hash_values(*key[1:])))
    taken = [groups[key] for key in order[:MAX_TRAINING_DOCUMENTS]]
    # Each group stands for an item, and documents come in the order of their items.
    numbers = [number for number, rows in enumerate(taken) for _ in rows]
    rows = distinct.iloc[list(chain.from_iterable(taken))].assign(domain="", item_id=numbers)
    by_group = groupby(make_documents(rows, options), lambda document: int(document.item[1]))
    return [replace(_trimmed(next(own)), item=order[number][1:]) for number, own in by_group]


def _trimmed(document: Document) -> Document:
    """Its cheapest sentence and the first others: one long document would pad every batch."""
    if len(document.rows) <= MAX_TRAINING_SENTENCES:
        return document
    kept = sorted({int(document.costs.argmin()), *range(MAX_TRAINING_SENTENCES - 1)})
    costs = document.costs[kept]
    share = costs.sum() / document.costs.sum() if document.may_overrun else 1
    return replace(document, rows=document.rows[kept], costs=costs, room=document.room * share)
