"""Adds reviews to the store, telling new rows from known and revised ones."""

import shutil
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from crowdvoice.core.drafts import join_columns
from crowdvoice.core.files import move_durably, read_parquet, stamp
from crowdvoice.core.hashing import hash_text, hash_values
from crowdvoice.core.schema import conform
from crowdvoice.core.store import PART_SCHEMA, Store, part_content_hash

# A change to one of these revises a review. Votes and links move all the time, and do not.
CONTENT_COLUMNS = ["title", "text", "rating", "rating_max", "label", "grade"]
# Two exports that share an id and a text this long come from one source.
TELLING_TEXT_LENGTH = 40


class Identity(NamedTuple):
    review_id: str
    source: str
    domain: str
    item_id: str
    author_id: str | None
    content_hash: str


IDENTITY_SCHEMA = pa.schema([PART_SCHEMA.field(name) for name in Identity._fields])


@dataclass
class Receipt:
    """What became of the rows offered: read = added + revised + known."""

    read: int = 0
    added: int = 0
    revised: int = 0
    known: int = 0


class Intake:
    """Stages parts and commits them together, so that a failed import changes nothing.

    Hold the workspace lock for as long as it is used. Quarantined rows do not count as known:
    a corrected file must be able to bring them in again.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._staging = store.workspace.local / "intake"
        self._staged: list[Path] = []
        self.discard()
        parts, quarantined = store.parts(), store.quarantined()
        self._part_hashes = {part_content_hash(name) for name in parts}
        self._identities = [IDENTITY_SCHEMA.empty_table()] + [
            read_parquet(path, Identity._fields)
            for name, path in parts.items()
            if name not in quarantined
        ]

    def stage(self, batches: Iterable[pa.Table]) -> Receipt:
        """Write what is new in one file's or crawl's completed batches as one staged part."""
        receipt = Receipt()
        matcher = _Matcher(pa.concat_tables(self._identities), receipt)
        self._staging.mkdir(parents=True, exist_ok=True)
        path = self._staging / "open.tmp"
        identities, batch_hashes = [], []
        with pq.ParquetWriter(path, stamp(PART_SCHEMA)) as writer:
            for batch in batches:
                rows = conform(matcher.keep_new(_with_content_hash(batch)), PART_SCHEMA)
                if len(rows):
                    writer.write_table(rows)
                    identities.append(rows.select(Identity._fields))
                    keys = join_columns([rows["review_id"], rows["content_hash"]])
                    batch_hashes.append(hash_text("".join(keys)))
        part_hash = hash_values(*batch_hashes)
        # The second case is a quarantined file offered again, unchanged.
        if not identities or part_hash in self._part_hashes:
            path.unlink()
            return Receipt(read=receipt.read, known=receipt.read)
        self._staged.append(path.rename(self._staging / part_hash))
        self._part_hashes.add(part_hash)
        self._identities += identities
        return receipt

    def commit(self) -> None:
        """Move the staged parts into the journal."""
        for path in self._staged:
            move_durably(path, self._store.new_part("reviews", path.name))
        self.discard()

    def discard(self) -> None:
        """Remove what is staged, and whatever a killed command left there."""
        self._staged = []
        shutil.rmtree(self._staging, ignore_errors=True)


def _with_content_hash(batch: pa.Table) -> pa.Table:
    hashes = [hash_text(row) for row in join_columns([batch[name] for name in CONTENT_COLUMNS])]
    return batch.append_column("content_hash", pa.array(hashes, pa.string()))


class _Matcher:
    """Decides whether a row whose id is taken is that review again, or another with the same id."""

    def __init__(self, stored: pa.Table, receipt: Receipt) -> None:
        self._stored = stored
        self._receipt = receipt
        self._same_sources: set[str] = set()

    def keep_new(self, batch: pa.Table) -> pa.Table:
        """The batch's new and revised rows, with clashing ids prefixed."""
        self._receipt.read += len(batch)
        versions = self._stored_versions(batch)
        if not versions and pc.count_distinct(batch["review_id"]).as_py() == len(batch):
            self._receipt.added += len(batch)
            return batch

        rows = _identities(batch)
        for row, length in zip(rows, pc.utf8_length(batch["text"]).to_pylist(), strict=True):
            if (length or 0) >= TELLING_TEXT_LENGTH:
                alike = (v for v in versions[row.review_id] if v.content_hash == row.content_hash)
                self._same_sources.update(version.source for version in alike)

        flags = zip(batch["id_given"].to_pylist(), batch["item_given"].to_pylist(), strict=True)
        ids = [self._place(row, *given, versions) for row, given in zip(rows, flags, strict=True)]
        placed = pa.array(ids, pa.string())
        return batch.set_column(0, "review_id", placed).filter(placed.is_valid())

    def _place(
        self, row: Identity, id_given: bool, item_given: bool, versions: dict[str, list[Identity]]
    ) -> str | None:
        """The id to store the row under, or None if it is known."""
        *preferred, last_resort = _possible_ids(row)
        review_id = next(
            (
                candidate
                for candidate in preferred
                if not id_given
                or not versions[candidate]
                or self._is_same_review(row, item_given, versions[candidate])
            ),
            last_resort,
        )
        earlier = versions[review_id]
        if any(version.content_hash == row.content_hash for version in earlier):
            self._receipt.known += 1
            return None
        if earlier:
            self._receipt.revised += 1
        else:
            self._receipt.added += 1
        earlier.append(row)
        return review_id

    def _is_same_review(self, row: Identity, item_given: bool, versions: list[Identity]) -> bool:
        stored = versions[-1]
        if stored.domain != row.domain:
            return False
        same_content = any(version.content_hash == row.content_hash for version in versions)
        if stored.author_id and row.author_id:
            # A site may list one review under two editions, and an author may change their name.
            same_author, same_item = (
                stored.author_id == row.author_id,
                stored.item_id == row.item_id,
            )
            return same_author or (same_item and (same_content or stored.source == row.source))
        if stored.item_id == row.item_id:
            return True
        # The item is only a file's name, which the next export of the same source need not share.
        return not item_given and (same_content or stored.source in self._same_sources)

    def _stored_versions(self, batch: pa.Table) -> dict[str, list[Identity]]:
        """Every stored row whose id a row of the batch might take, oldest first."""
        versions: dict[str, list[Identity]] = defaultdict(list)
        taken = pc.is_in(self._stored["review_id"], batch["review_id"].combine_chunks())
        if not pc.any(taken).as_py():
            return versions
        wanted = [name for row in _identities(batch) for name in _possible_ids(row)]
        stored = self._stored.filter(pc.is_in(self._stored["review_id"], pa.array(wanted)))
        for row in _identities(stored):
            versions[row.review_id].append(row)
        return versions


def _identities(table: pa.Table) -> list[Identity]:
    columns = (table[name].to_pylist() for name in Identity._fields)
    return [Identity(*values) for values in zip(*columns, strict=True)]


def _possible_ids(row: Identity) -> tuple[str, str, str]:
    """The given id, then ever more particular ones for when another review holds it."""
    return (
        row.review_id,
        f"{row.source}:{row.review_id}",
        f"{row.source}:{row.domain}:{row.item_id}:{row.review_id}",
    )
