"""A writing model falls back on a few safe headlines, such as "Love it". This finds them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from crowdvoice.core.text import normalise

# Well under the share that promotion refuses, since new reviews differ from these.
STOCK_SHARE, MIN_USES = 0.015, 5


def find_stock(all_drafts: Sequence[Sequence[str]]) -> list[str]:
    """From each review's drafts, best first. With one ruled out, the next may become stock."""
    stock: set[str] = set()
    while True:
        firsts = (next(without_stock(drafts, stock), "") for drafts in all_drafts)
        uses = Counter(filter(None, map(normalise, firsts)))
        most = max(STOCK_SHARE * len(all_drafts), MIN_USES)
        if not (found := {headline for headline, count in uses.items() if count > most}):
            return sorted(stock)
        stock |= found


def without_stock(drafts: Iterable[str], stock: Collection[str]) -> Iterator[str]:
    return (draft for draft in drafts if normalise(draft) not in stock)
