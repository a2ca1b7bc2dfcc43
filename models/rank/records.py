"""Authors' records: the mean of some figure over the items that each has written about."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import fsum

import numpy as np

from crowdvoice.models.rank.item import Item
from crowdvoice.models.state import Array

# One item is no record: it would only repeat what that item's own scores say.
MIN_ITEMS = 2


def learn_records(
    judged: Iterable[tuple[Item, Array]], neutral: float, neutral_items: int
) -> dict[str, float]:
    """`judged` has a figure for each text. Each record opens with some items at `neutral`."""
    figures: dict[str, list[float]] = defaultdict(list)
    for item, values in judged:
        own: dict[str, list[float]] = defaultdict(list)
        for authors, value in zip(item.authors, values.tolist(), strict=True):
            for author in authors:
                own[author].append(value)
        for author, found in own.items():
            figures[author].append(fsum(found) / len(found))
    return {
        author: (fsum(found) + neutral * neutral_items) / (len(found) + neutral_items)
        for author, found in figures.items()
        if len(found) >= MIN_ITEMS
    }


def look_up(records: Mapping[str, float], item: Item) -> Array:
    """For each text, the mean record of those of its authors who have one; else NaN."""
    known = ([records[name] for name in authors if name in records] for authors in item.authors)
    return np.array([fsum(found) / len(found) if found else np.nan for found in known])
