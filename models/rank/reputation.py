"""Authors' reputations: the mean of some figure over the items that each has written about."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import fsum

import numpy as np

from crowdvoice.models.rank.item import Item
from crowdvoice.models.state import Array

# One item earns no reputation: it would only repeat what that item's own scores say.
MIN_ITEMS = 2


def learn_reputations(
    judged: Iterable[tuple[Item, Array]], neutral: float, neutral_items: int
) -> dict[str, float]:
    """`judged` has a figure for each text. An author starts with `neutral_items` at `neutral`."""
    figures: dict[str, list[float]] = defaultdict(list)
    for item, values in judged:
        own: dict[str, list[float]] = defaultdict(list)
        of_texts = values.tolist()
        for text, author in item.authors:
            own[author].append(of_texts[text])
        for author, found in own.items():
            figures[author].append(fsum(found) / len(found))
    return {
        author: (fsum(found) + neutral * neutral_items) / (len(found) + neutral_items)
        for author, found in figures.items()
        if len(found) >= MIN_ITEMS
    }


def reputations_of(reputations: Mapping[str, float], item: Item, unknown: float) -> Array:
    """For each text, the mean reputation of those of its authors who have one."""
    known = [(text, author) for text, author in item.authors if author in reputations]
    texts, count = np.array([text for text, _ in known], int), len(item.texts)
    sums = np.bincount(texts, [reputations[author] for _, author in known], count)
    counts = np.bincount(texts, minlength=count)
    return np.where(counts > 0, sums / np.maximum(counts, 1), unknown)
