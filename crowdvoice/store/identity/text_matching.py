"""Finds a row in the store by its words, where it has no id or its file numbers rows anew.

A long or signed row is its stored twin. "Good" is so only in a part that the file overlaps.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter

from crowdvoice.store.identity.index import Identity
from crowdvoice.store.identity.overlap import Overlap
from crowdvoice.store.identity.similarity import Offer

FIELDS = ("domain", "words_hash", "item_id", "author_id", "posted_at", "content_hash")
# With fewer different texts in common, two files may be alike by chance.
FEWEST_SHARED_TEXTS = 3

# By the offer's place in its batch.
Offers = dict[int, Offer]
Twins = dict[int, Identity]


@dataclass(frozen=True)
class Search:
    """Pairs the offers and stored rows that it `takes`, where all other fields agree."""

    ignored: tuple[str, ...] = ()
    takes_offer: Callable[[Offer], bool] = lambda offer: True
    takes_stored: Callable[[Identity], bool] = lambda row: True


EXACT, RATED_ANEW = Search(), Search(("content_hash",))
LOOSE = (
    # A file is imported again with its dates and ratings mended, or without its dates.
    Search(("posted_at",), takes_stored=lambda row: row.posted_at is None),
    Search(
        ("posted_at", "content_hash"), takes_stored=lambda row: not (row.posted_at or row.rating)
    ),
    Search(("posted_at",), takes_offer=lambda offer: offer.row.posted_at is None),
    Search(("author_id",), takes_offer=lambda x: x.row.author_id is None or x.is_relayed),
)


def find_twins(offers: Offers, stored: list[Identity], overlap: Overlap, is_last: bool) -> Twins:
    """Until the file's last rows, when its overlap is known, only the twins that are sure."""
    twins: Twins = {}
    for search, any_item in _searches(is_last):
        waiting = {
            n: offer
            for n, offer in offers.items()
            if n not in twins and search.takes_offer(offer) and not (any_item and offer.item_given)
        }
        if not waiting:
            continue
        taken = {row.review_id for row in twins.values()}
        free = [row for row in stored if row.review_id not in taken and search.takes_stored(row)]
        free.sort(
            key=lambda row: (-overlap.copies[row.part], -row.part, not overlap.spans(row.place))
        )
        pairs = _pair(waiting, free, {*search.ignored, "item_id" * any_item})
        sure = {n: row for n, row in pairs.items() if _is_sure(offers[n], search, any_item)}
        overlap.copies.update(row.part for row in sure.values())
        twins |= sure
        if is_last:
            twins |= _in_overlap(offers, pairs, twins, overlap, search is EXACT, any_item)
    return twins


def _searches(is_last: bool) -> Iterator[tuple[Search, bool]]:
    """An item that is only a file's name need not be that of the next export."""
    for search in (EXACT, RATED_ANEW, *(LOOSE if is_last else ())):
        yield from ((search, False), (search, True))


def _pair(offers: Offers, stored: list[Identity], ignored: set[str]) -> Twins:
    key = attrgetter(*(name for name in FIELDS if name not in ignored))
    alike: dict[object, deque[Identity]] = defaultdict(deque)
    for row in stored:
        alike[key(row)].append(row)
    pairs, taken = {}, set()
    for n, offer in offers.items():
        rows = alike.get(key(offer.row))
        while rows and rows[0].review_id in taken:
            rows.popleft()
        if rows:
            pairs[n] = rows.popleft()
            taken.add(pairs[n].review_id)
    return pairs


def _is_sure(offer: Offer, search: Search, any_item: bool) -> bool:
    is_theirs = offer.is_signed and not any_item and "author_id" not in search.ignored
    return is_theirs or (offer.is_telling and search in (EXACT, *[RATED_ANEW] * (not any_item)))


def _in_overlap(
    offers: Offers, pairs: Twins, found: Twins, overlap: Overlap, is_exact: bool, any_item: bool
) -> Twins:
    paired = Counter(row.part for row in (found | pairs).values())
    texts = Counter(part for part, _ in {(row.part, row.words_hash) for row in pairs.values()})
    is_whole: Mapping[int, bool] = {
        part: count >= len(overlap.unclaimed(part)) for part, count in paired.items()
    }

    def holds(offer: Offer, stored: Identity) -> bool:
        part = stored.part
        half = min(overlap.sizes[part], overlap.rows) / 2
        copies, is_dated = overlap.copies[part], offer.row.posted_at is not None
        if texts[part] >= max(half, FEWEST_SHARED_TEXTS):
            return True
        # One shared review does not make every "Good" of two files the same person's.
        if copies >= (1 if is_exact else min(half, FEWEST_SHARED_TEXTS)):
            return is_dated or is_whole[part] or overlap.spans(stored.place)
        if offer.id_given or not is_exact:
            return False
        # Such a file has nothing else to be known by.
        if not (overlap.has_telling_rows or any_item):
            is_contained = is_whole[part] or paired[part] == overlap.rows
            return is_contained or (is_dated and texts[part] >= min(half, FEWEST_SHARED_TEXTS))
        is_supported = overlap.sizes[part] > 1 or overlap.copies.total() or is_dated
        return is_whole[part] and bool(is_supported)

    return {n: row for n, row in pairs.items() if holds(offers[n], row)}
