"""Whether a row is the stored review that has its id. Two exports may both number rows from 1."""

import re
from collections.abc import Callable, Iterator
from enum import Enum
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.row_hashes import TELLING_TEXT_LENGTH, is_telling, is_timed
from crowdvoice.core.text import normalise
from crowdvoice.readers.authors import is_shared
from crowdvoice.store.identity.index import Identity, identities

# Any number of reviews start with fewer characters.
TELLING_START = 20
_OPAQUE_ID = re.compile(r"^(?=\S{12})\S*\d[A-Za-z]+\d|^R[A-Z\d]{11,13}$")
# A counter that is padded to look like one.
PADDING = "0000"
# An edit leaves this share of a text's runs of four characters.
SIMILAR_FROM, RUN, COMPARED_CHARACTERS = 0.7, 4, 2000


class Words(NamedTuple):
    title: str | None
    text: str | None

    def plain(self) -> str:
        return normalise((self.text or "").strip() or self.title or "")[:COMPARED_CHARACTERS]


class Offer(NamedTuple):
    """A row that is offered to the store.

    One that `is_signed` has an author who is one person. One that `is_relayed` comes from a table
    of ours, whose author ids have another salt.
    """

    row: Identity
    words: Words
    id_given: bool
    item_given: bool
    is_relayed: bool
    is_signed: bool
    is_telling: bool


class Likeness(Enum):
    """Each value is what the pair says for its two files numbering their reviews alike."""

    SAME = 2.0
    # The same few words, which two people could have written.
    LIKELY = 0.5
    # The few words that were stored, and more.
    EXTENDED = 0.1
    APART = 0.0
    REWRITTEN = -0.25
    SIMILAR = -1.0
    # Alike, but with another rating or date, as "I would not recommend it" is to its opposite.
    CONTRARY = -1.5
    CLASH = -2.0

    def holds(self, evidence: float) -> bool:
        """Whether the two are one review, given the sum of the values of their files' pairs."""
        if self is Likeness.EXTENDED:
            return evidence >= Likeness.LIKELY.value
        return self is Likeness.SAME or (self.is_doubtful and evidence >= Likeness.SIMILAR.value)

    @property
    def is_doubtful(self) -> bool:
        return self not in (Likeness.SAME, Likeness.APART, Likeness.CLASH)


def is_opaque(review_id: str) -> bool:
    """Whether it is a site's own id, which no other export has by chance. No number is."""
    return _OPAQUE_ID.search(review_id) is not None and PADDING not in review_id


def with_evidence(batch: pa.Table) -> pa.Table:
    """A long text that several rows have is a site's filler for no comment, and tells nothing."""
    is_signed = pc.and_not(pc.is_valid(batch["author_id"]), is_shared(batch))
    is_filler = pa.array(batch["words_hash"].to_pandas().duplicated(keep=False))
    telling = pc.if_else(is_filler, is_timed(batch), is_telling(batch))
    return batch.append_column("is_signed", is_signed).append_column("is_telling", telling)


def offers_in(batch: pa.Table, part: int) -> Iterator[Offer]:
    """Of a completed batch, `with_evidence`."""
    rows = identities(batch.append_column("part", pa.repeat(part, len(batch))))
    words = map(Words, batch["title"].to_pylist(), batch["text"].to_pylist())
    return map(Offer, rows, words, *(batch[name].to_pylist() for name in Offer._fields[2:]))


def compare(offer: Offer, stored: Identity, words_of: Callable[[], Words | None]) -> Likeness:
    """`words_of` fetches the stored review's, or gives None if they are not worth fetching."""
    row = offer.row
    same_author = offer.is_signed and row.author_id == stored.author_id
    is_elsewhere = offer.item_given and row.item_id != stored.item_id
    if row.domain != stored.domain:
        return Likeness.APART
    # A site may list one review under two editions.
    if is_elsewhere and not same_author:
        return Likeness.APART if row.words_hash == stored.words_hash else Likeness.CLASH
    is_sure_id = is_opaque(row.review_id)
    other_author = _differ(row.author_id, stored.author_id)
    other_date = _differ(row.posted_at, stored.posted_at)
    if row.words_hash == stored.words_hash:
        # An author may change their name.
        if other_author and not (is_sure_id or (offer.is_telling and not other_date)):
            return Likeness.CLASH
        if same_author or is_sure_id or offer.is_telling:
            return Likeness.SAME
        return Likeness.CONTRARY if other_date else Likeness.LIKELY
    return _compare_edit(offer, stored, words_of)


def _compare_edit(offer: Offer, stored: Identity, words_of: Callable[[], Words | None]) -> Likeness:
    row, is_sure_id = offer.row, is_opaque(offer.row.review_id)
    same_author = offer.is_signed and row.author_id == stored.author_id
    is_elsewhere = offer.item_given and row.item_id != stored.item_id
    other_author = _differ(row.author_id, stored.author_id)
    same_date = row.posted_at is not None and row.posted_at == stored.posted_at
    if other_author and not (is_sure_id and same_date):
        return Likeness.CLASH
    if is_sure_id and same_author and not is_elsewhere:
        return Likeness.SAME
    likeness = _compare_words(offer.words, words_of())
    if likeness is Likeness.CLASH:
        is_theirs = (same_author or is_sure_id) and same_date and not (is_elsewhere or other_author)
        return Likeness.REWRITTEN if is_theirs else Likeness.CLASH
    if likeness is Likeness.SAME or is_sure_id:
        return Likeness.SAME
    if same_author:
        return Likeness.REWRITTEN
    if _differ(row.posted_at, stored.posted_at):
        return Likeness.CLASH
    is_contrary = likeness is Likeness.SIMILAR and row.rating != stored.rating
    return Likeness.CONTRARY if is_contrary else likeness


def _compare_words(offered: Words, stored: Words | None) -> Likeness:
    if stored is None:
        return Likeness.CLASH
    shorter, longer = sorted((offered.plain(), stored.plain()), key=len)
    if shorter in longer:
        telling = TELLING_START if longer.startswith(shorter) else TELLING_TEXT_LENGTH
        return Likeness.SAME if len(shorter) >= telling else Likeness.EXTENDED
    first, second = (
        {x[at : at + RUN] for at in range(len(x) - RUN + 1)} for x in (shorter, longer)
    )
    is_similar = len(first & second) >= SIMILAR_FROM * max(len(first), len(second), 1)
    return Likeness.SIMILAR if is_similar else Likeness.CLASH


def _differ(first: object, second: object) -> bool:
    return first is not None and second is not None and first != second
