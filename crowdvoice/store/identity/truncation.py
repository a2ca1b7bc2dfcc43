"""Pairs the row that a stalled upload cut short with the whole one, where rows have no id."""

from collections.abc import Iterator

from crowdvoice.store.identity.index import Identity
from crowdvoice.store.identity.overlap import Overlap
from crowdvoice.store.identity.similarity import TELLING_START, Offer, Words
from crowdvoice.store.identity.stored_rows import Place, StoredRows

RECENT_PARTS = 50


def lone_rows(sizes: tuple[int, ...]) -> list[Place]:
    """Of the recent parts that have one row, which may be all that a cut file added."""
    return [(part, 0) for part, size in list(enumerate(sizes))[-RECENT_PARTS:] if size == 1]


def stored_starts(first_new: Offer, stored: StoredRows, overlap: Overlap) -> Iterator[Identity]:
    """A file that has grown repeats all of an earlier part but the row that was cut."""
    left = ((part, overlap.unclaimed(part)) for part in overlap.parts)
    for place in [(part, int(rows[0])) for part, rows in left if len(rows) == 1]:
        if _is_cut_from(*(found := stored.row_at(place)), first_new.row, first_new.words):
            yield found[0]
    for place in lone_rows(stored.sizes):
        row, words = stored.row_at(place)
        is_likely = overlap.parts or len(words.plain()) >= TELLING_START
        is_its_own = row.source == first_new.row.source and not overlap.is_claimed(place)
        if is_likely and is_its_own and _is_cut_from(row, words, first_new.row, first_new.words):
            yield row


def stored_wholes(last: Offer, stored: StoredRows, overlap: Overlap) -> Iterator[Identity]:
    """A file that ends too soon may do so in a review that is stored already."""
    text = (last.words.text or "").rstrip()
    is_placed = overlap.parts and (last.is_signed or last.row.posted_at)
    if not text or not (is_placed or len(text) >= TELLING_START):
        return
    newest = range(len(stored.sizes))[-1:]
    parts = (part for part in overlap.parts or newest if len(overlap.unclaimed(part)))
    for place in (place for part in parts for place in stored.starting_with(part, text)):
        if not overlap.is_claimed(place):
            row, words = stored.row_at(place)
            if row.words_hash != last.row.words_hash and _is_cut_from(
                last.row, last.words, row, words
            ):
                yield row


def _is_cut_from(cut: Identity, start: Words, whole: Identity, words: Words) -> bool:
    """One field is cut in the middle, and those after it are empty."""
    pairs = zip(start, words, strict=True)
    if not all((own or "").startswith((begun or "").rstrip()) for begun, own in pairs):
        return False
    fields = ["author_id", "posted_at", "rating", "words_hash"]
    differ = sum(getattr(cut, name) not in (None, "", getattr(whole, name)) for name in fields)
    # An item that is only a file's name changes with the file.
    is_named = not cut.source.endswith(cut.item_id)
    if is_named and not whole.item_id.startswith(cut.item_id):
        return False
    return cut.domain == whole.domain and differ + (is_named and cut.item_id != whole.item_id) <= 1
