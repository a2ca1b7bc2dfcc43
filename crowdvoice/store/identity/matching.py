"""Tells a file's new rows from known and revised ones. When in doubt, a row is new."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.row_hashes import join_columns
from crowdvoice.core.schema import conform
from crowdvoice.store.identity import truncation as cuts
from crowdvoice.store.identity.index import (
    IDENTITY_SCHEMA,
    Identity,
    given_ids,
    identities,
    possible_ids,
)
from crowdvoice.store.identity.overlap import Overlap
from crowdvoice.store.identity.rereading import find_reread
from crowdvoice.store.identity.similarity import Likeness, Words, compare, offers_in, with_evidence
from crowdvoice.store.identity.stored_rows import (
    StoredRows,
    Versions,
    by_id,
    placed,
    with_every_version,
)
from crowdvoice.store.identity.text_matching import Offers, Twins, find_twins
from crowdvoice.store.salts import relayed_ids

# Past this, a part plainly numbers other reviews, and its texts are not worth reading.
HOPELESS_NUMBERING = 50 * Likeness.CLASH.value


@dataclass
class Receipt:
    """What became of the rows offered: read = added + revised + known + forgotten."""

    read: int = 0
    added: int = 0
    revised: int = 0
    known: int = 0
    forgotten: int = 0
    # The stamps of the stored parts whose rows were all offered again.
    covers: list[str] = field(default_factory=list, compare=False)


class Matcher:
    """Matches one file or crawl with the store. Its new rows become the next part.

    A quarantined row holds its id, but is not known: a corrected file must bring it in.
    `on_placed` is told the line and the stored id of each row that is not settled in bulk.
    """

    def __init__(
        self, stored: StoredRows, salt: str, on_placed: Callable[[int, str], None] | None = None
    ) -> None:
        self._on_placed = on_placed
        self.index = stored.index
        self.receipt = Receipt()
        self._stored, self._salt, self._part = stored, salt, len(stored.paths)
        self._overlap = Overlap(stored.sizes)
        self._doubtful: list[pa.Table] = []
        self._has_clashed = self._has_new_rows = False
        self._held_again: Counter[int] = Counter()
        self._last_line = 0
        self._reread: set[str] = set()

    @property
    def written(self) -> int:
        return self.receipt.added + self.receipt.revised

    @property
    def repeats_a_held_part(self) -> bool:
        sizes = self._stored.sizes
        return any(n == self.written == sizes[part] for part, n in self._held_again.items())

    @property
    def covered_parts(self) -> list[int]:
        """Those whose rows the file all repeats, but for one that may have been cut short."""
        return [part for part in self._overlap.parts if len(self._overlap.unclaimed(part)) <= 1]

    def new_rows(self, batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
        """The new and revised rows. Those that only the whole file can settle come last."""
        for batch in batches:
            if len(batch):
                yield self._match(batch)
        if self._doubtful:
            yield self._settle(pa.concat_tables(self._doubtful), is_last=True)

    def _match(self, batch: pa.Table) -> pa.Table:
        self._overlap.rows += len(batch)
        any_given = pc.any(pc.or_(batch["id_given"], batch["is_relayed"])).as_py()
        # The ids that a Completer makes are distinct, so only given ones can repeat in a file.
        if not (self._stored.paths or any_given):
            return self._add_all(batch)
        self._last_line = batch["line"][-1].as_py()
        batch = with_evidence(batch)
        self._overlap.has_telling_rows |= pc.any(
            pc.or_(batch["is_telling"], batch["is_signed"])
        ).as_py()
        index = self.index if any_given else self._stored.index
        found = with_every_version(index, batch["review_id"])
        if len(found):
            batch = self._without_unchanged(batch, found)
        reread = find_reread(batch, self._stored, lambda row: self._overlap.is_claimed(row.place))
        if not reread:
            return self._match_others(batch, found)
        is_other = ~np.isin(np.arange(len(batch)), list(reread))
        mended = self._mend(batch.filter(~is_other), list(reread.values()))
        return pa.concat_tables([mended, self._match_others(batch.filter(is_other), found)])

    def _mend(self, batch: pa.Table, stored: list[Identity]) -> pa.Table:
        """Rows that are now read better take the place of those that were stored."""
        ids = pa.chunked_array([[row.review_id for row in stored]])
        versions = by_id(identities(with_every_version(self.index, ids)))
        matches = {n: self._claim(row, versions) for n, row in enumerate(stored)}
        self._overlap.copies.update(row.part for row in stored)
        self._reread.update(row.review_id for row in stored)
        return self._write(batch, dict(enumerate(offers_in(batch, self._part))), matches, versions)

    def _match_others(self, batch: pa.Table, found: pa.Table) -> pa.Table:
        if not len(batch):
            return batch
        is_distinct = pc.count_distinct(batch["review_id"]).as_py() == len(batch)
        by_words = batch if self._has_clashed else batch.filter(pc.invert(batch["id_given"]))
        may_be_cut = len(by_words) and (
            self._overlap.parts or self._overlap.rows == 1 or cuts.lone_rows(self._stored.sizes)
        )
        is_plain = is_distinct and not (len(found) or may_be_cut)
        if is_plain and not len(self._stored.index.find(by_words["words_hash"])):
            self._has_new_rows = True
            return self._add_all(batch)
        return self._settle(batch, is_last=False)

    def _add_all(self, batch: pa.Table) -> pa.Table:
        self.index = self.index.including(placed(batch, self._part, self.written))
        self.receipt.added += len(batch)
        return batch

    def _without_unchanged(self, batch: pa.Table, found: pa.Table) -> pa.Table:
        """Settles in bulk the rows that are plainly the latest version of a stored review."""
        is_latest = ~pd.Series(found["review_id"].to_pandas()).duplicated(keep="last").to_numpy()
        parts = found["part"].to_numpy()
        found = found.filter(is_latest & ~np.isin(parts, [*self._stored.held, self._part]))
        offered, alike = (
            conform(batch, IDENTITY_SCHEMA),
            ["content_hash", "domain", "author_id", "posted_at"],
        )
        keys = join_columns([offered["review_id"], *(offered[name] for name in alike)])
        known = join_columns([given_ids(found), *(found[name] for name in alike)])
        same = found.take(pc.index_in(keys, known.combine_chunks()))
        same_item = pc.equal(same["item_id"], batch["item_id"])
        is_sure = pc.or_(
            pc.and_(batch["is_telling"], pc.or_(same_item, pc.invert(batch["item_given"]))),
            pc.and_(batch["is_signed"], same_item),
        )
        is_known, id_given = np.array(is_sure.fill_null(False)), np.asarray(batch["id_given"])
        parts, rows = (same[name].fill_null(-1).to_numpy() for name in ("part", "row"))
        for part in np.unique(parts[is_known]).tolist():
            own = is_known & (parts == part)
            # Two rows with no id are two reviews, so the second cannot be the first one's twin.
            own &= id_given | np.isin(rows, self._overlap.unclaimed(part))
            is_known[parts == part] = own[parts == part]
            self._overlap.claim(part, rows[own])
            self._overlap.numbering[part] += Likeness.SAME.value * (own & id_given).sum()
            self._overlap.copies[part] += int((own & ~id_given).sum())
        self.receipt.known += int(is_known.sum())
        return batch.filter(~is_known)

    def _settle(self, batch: pa.Table, is_last: bool) -> pa.Table:
        offers = dict(enumerate(offers_in(batch, self._part)))
        names = [name for offer in offers.values() for name in islice(possible_ids(offer.row), 3)]
        found = with_every_version(self.index, pa.chunked_array([names]))
        versions = by_id(identities(found))
        matches, doubtful = self._by_ids(offers, found, versions, is_last)
        rest = {
            n: offer
            for n, offer in offers.items()
            if n not in matches and (self._has_clashed or not offer.id_given)
        }
        if rest:
            twins, alike = self._by_words(rest, batch, versions, is_last)
            matches |= twins
            doubtful |= alike
        new = [n for n, offer in offers.items() if n not in matches and not offer.id_given]
        if is_last:
            matches |= self._by_cuts(offers, new, batch, versions)
        else:
            doubtful = (doubtful | self._may_be_cut(new, doubtful, batch)) - matches.keys()
            self._doubtful += [batch.take(sorted(doubtful))] if doubtful else []
            offers = {n: offer for n, offer in offers.items() if n not in doubtful}
        return self._write(batch, offers, matches, versions)

    def _by_ids(
        self, offers: Offers, found: pa.Table, versions: Versions, is_last: bool
    ) -> tuple[Twins, set[int]]:
        """The offers that are a stored review with their id, and those that may be."""
        numbering, judged = self._overlap.numbering, defaultdict(list)
        for stored, n in sorted(_namesakes(offers, found, versions), key=lambda x: x[0].place):
            likeness = compare(offers[n], stored, partial(self._words_of, stored))
            if stored.part == self._part:
                likeness = Likeness.SAME if likeness is Likeness.LIKELY else likeness
            elif not is_last:
                numbering[stored.part] += likeness.value
                self._has_clashed |= likeness is Likeness.CLASH
            judged[n].append((likeness, stored))
        matches: Twins = {}
        for n, pairs in sorted(judged.items()):
            for likeness, stored in sorted(
                pairs, key=lambda x: (-x[0].value, -numbering[x[1].part])
            ):
                is_free = stored.words_hash == offers[n].row.words_hash or not self._is_claimed(
                    stored, versions
                )
                if likeness is Likeness.SAME or (
                    is_last and is_free and likeness.holds(numbering[stored.part])
                ):
                    matches[n] = self._claim(stored, versions)
                    break
        return matches, {n for n, pairs in judged.items() if any(x.is_doubtful for x, _ in pairs)}

    def _words_of(self, stored: Identity) -> Words | None:
        is_hopeless = self._overlap.numbering[stored.part] < HOPELESS_NUMBERING
        return (
            None
            if is_hopeless or stored.part == self._part
            else self._stored.words_at(stored.place)
        )

    def _by_words(
        self, offers: Offers, batch: pa.Table, versions: Versions, is_last: bool
    ) -> tuple[Twins, set[int]]:
        """The offers that have a twin in the store, and those that may have."""
        words = {offer.row.words_hash for offer in offers.values()}
        found = identities(with_every_version(self._stored.index, pa.chunked_array([list(words)])))
        versions |= by_id(row for row in found if row.review_id not in versions)
        alike = [row for row in found if row.words_hash in words]
        twins: Twins = {}
        for each in (offers, *(self._as_relayed(offers, batch) if is_last and alike else ())):
            waiting = {n: offer for n, offer in each.items() if n not in twins}
            free = [row for row in alike if not self._is_claimed(row, versions)]
            for n, row in find_twins(waiting, free, self._overlap, is_last).items():
                twins[n] = self._claim(row, versions)
        stored_words = {row.words_hash for row in alike}
        return twins, {n for n, offer in offers.items() if offer.row.words_hash in stored_words}

    def _as_relayed(self, offers: Offers, batch: pa.Table) -> Iterator[Offers]:
        signed = {n: offer for n, offer in offers.items() if offer.is_signed}
        for ids in relayed_ids(batch["author"], self._salt) if signed else ():
            authors = ids.to_pylist()
            yield {
                n: x._replace(row=x.row._replace(author_id=authors[n])) for n, x in signed.items()
            }

    def _may_be_cut(self, new: list[int], doubtful: set[int], batch: pa.Table) -> set[int]:
        """A file's first new row, and what may be its last row."""
        plain = [n for n in new if n not in doubtful]
        is_overlapping = self._overlap.parts or doubtful or self._doubtful
        first = (
            plain[: not self._has_new_rows]
            if is_overlapping or cuts.lone_rows(self._stored.sizes)
            else []
        )
        self._has_new_rows |= bool(plain)
        is_suspect = is_overlapping or self._overlap.rows == 1
        last = [n for n in plain[-1:] if is_suspect and self._is_last_row(batch, n)]
        return {*first, *last}

    def _is_last_row(self, batch: pa.Table, n: int) -> bool:
        return bool(self._last_line and batch["line"][n].as_py() == self._last_line)

    def _by_cuts(
        self, offers: Offers, new: list[int], batch: pa.Table, versions: Versions
    ) -> Twins:
        for n in new[-1:]:
            wholes = cuts.stored_wholes(offers[n], self._stored, self._overlap)
            if self._is_last_row(batch, n) and next(wholes, None):
                self.receipt.known += 1
                del offers[new.pop()]
        for n in new[:1]:
            for start in cuts.stored_starts(offers[n], self._stored, self._overlap):
                own = by_id(identities(self.index.find(pa.chunked_array([[start.review_id]]))))
                if own[start.review_id][-1] == start:
                    versions[start.review_id] = own[start.review_id]
                    return {n: start}
        return {}

    def _claim(self, stored: Identity, versions: Versions) -> Identity:
        self._overlap.claim(*versions[stored.review_id][-1].place)
        return stored

    def _is_claimed(self, stored: Identity, versions: Versions) -> bool:
        return self._overlap.is_claimed(versions[stored.review_id][-1].place)

    def _write(
        self, batch: pa.Table, offers: Offers, matches: Twins, versions: Versions
    ) -> pa.Table:
        """The offers that are news, each under its stored id."""
        first_row, ids, listed = self.written, {}, dict[object, str]()
        for n, offer in offers.items():
            row = offer.row
            # A file may list one review twice, or under two editions.
            twice = (
                row.review_id,
                row.domain,
                row.words_hash,
                row.author_id if offer.is_signed else row.item_id,
            )
            review_id = matches[n].review_id if n in matches else listed.get(twice)
            review_id = review_id or next(x for x in possible_ids(row) if not versions.get(x))
            if offer.id_given:
                listed[twice] = review_id
            if self._on_placed:
                self._on_placed(batch["line"][n].as_py(), review_id)
            if self._count(row, offer.item_given, versions[review_id]):
                versions[review_id].append(row)
                ids[n] = review_id
        rows = batch.take(pa.array(ids, pa.int64())).set_column(
            0, "review_id", pa.array(ids.values(), pa.string())
        )
        self.index = self.index.including(placed(rows, self._part, first_row))
        return rows

    def _count(self, row: Identity, is_item_given: bool, versions: list[Identity]) -> bool:
        """Whether the row is to be stored."""
        live = [each for each in versions if each.part not in self._stored.held]
        has_moved = live and live[-1].review_id in self._reread and live[-1].item_id != row.item_id
        if live and not (has_moved and is_item_given) and not _revises(row, live):
            self.receipt.known += 1
            return False
        # Fields 2 to 6 are the item, the author, the date and the content.
        self._held_again.update({x.part for x in versions if x not in live and x[2:7] == row[2:7]})
        self.receipt.revised += bool(live)
        self.receipt.added += not live
        return True


def _namesakes(
    offers: Offers, found: pa.Table, versions: Versions
) -> Iterator[tuple[Identity, int]]:
    """Each stored review that was given an offer's id, in the version that is most like it."""
    holders: dict[str, dict[str, None]] = defaultdict(dict)
    for given, stored in zip(
        given_ids(found).to_pylist(), found["review_id"].to_pylist(), strict=True
    ):
        holders[given][stored] = holders[stored][stored] = None
    for n, offer in offers.items():
        for review_id in holders.get(offer.row.review_id, ()) if offer.id_given else ():
            own = versions[review_id]
            alike = (each for each in reversed(own) if each.words_hash == offer.row.words_hash)
            yield next(alike, own[-1]), n


def _revises(row: Identity, versions: list[Identity]) -> bool:
    """An edit may go back to an earlier version, but an old export does not undo one."""
    latest = versions[-1]
    if row.content_hash == latest.content_hash:
        return latest.posted_at is None and row.posted_at is not None
    if row.posted_at and latest.posted_at and row.posted_at < latest.posted_at:
        return False
    return not any(
        each.part == latest.part or each.source == row.source != latest.source
        for each in versions
        if each.content_hash == row.content_hash
    )
