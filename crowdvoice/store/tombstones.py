"""What was removed from the store for good, as hashes that hold no text, name or id."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.row_hashes import (
    TELLING_TEXT_LENGTH,
    canonical,
    hash_rows,
    pseudonyms,
    words_hashes,
)
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.identity.index import given_ids
from crowdvoice.store.identity.similarity import is_opaque

MARKED_COLUMNS = [
    *("review_id", "source", "domain", "item_id", "author_id", "posted_at"),
    *("text", "content_hash"),
]


class Tombstones(BaseModel):
    """`forgettings` counts the removals of reviews. A model from before the last must not serve."""

    forgettings: int = 0
    reviews: list[str] = []
    authors: list[str] = []
    # The stamps of the quarantined parts that were dropped.
    batches: list[str] = []

    @classmethod
    def load(cls, workspace: Workspace) -> "Tombstones":
        """From the journal, and from a copy that checking out an older commit cannot take away."""
        ours, copy = (cls._read(path) for path in _paths(workspace))
        lists = ("reviews", "authors", "batches")
        joined = {name: sorted({*getattr(ours, name), *getattr(copy, name)}) for name in lists}
        return cls(forgettings=max(ours.forgettings, copy.forgettings), **joined)

    @classmethod
    def restore(cls, workspace: Workspace) -> "Tombstones":
        """As `load`, and mend whichever of the two files is behind. Hold the workspace lock."""
        tombstones = cls.load(workspace)
        if any(cls._read(path) != tombstones for path in _paths(workspace)):
            tombstones.save(workspace)
        return tombstones

    @classmethod
    def _read(cls, path: Path) -> "Tombstones":
        return cls.model_validate(read_json(path)) if path.exists() else cls()

    def save(self, workspace: Workspace) -> None:
        for path in _paths(workspace):
            write_json(path, self.model_dump())

    def names_an_author(self, line: str, salt: str) -> bool:
        """Whether a cell of a line that could not be parsed is a forgotten author's name."""
        if not self.authors:
            return False
        plain = re.sub(r"\\u([0-9a-cA-CeEfF][0-9a-fA-F]{3})", lambda m: chr(int(m[1], 16)), line)
        cells = pa.chunked_array([[*re.split(r'[,;\t|"]', plain), *re.split('["\t]', plain)]])
        return not set(self.authors).isdisjoint(pseudonyms(canonical(cells), salt).to_pylist())

    def covers(self, rows: pa.Table) -> pa.ChunkedArray:
        """For each row, whether it is a forgotten review or is by a forgotten author."""
        covered = pc.is_in(rows["author_id"], pa.array(self.authors, pa.string()))
        for marks in review_marks(rows) if self.reviews else []:
            covered = pc.or_(covered, pc.is_in(marks, pa.array(self.reviews)))
        return covered

    def covers_offered(self, batch: pa.Table, salt: str) -> pa.ChunkedArray:
        """Also by the marks of format 1, when any name had an id, and made ids hashed the name."""
        item = pc.if_else(batch["item_given"], batch["item_id"], None)
        made = hash_rows(
            [batch["domain"], item, batch["author"], batch["posted_at"], batch["words_hash"]]
        )
        former = batch.drop_columns(["review_id", "author_id"])
        former = former.append_column(
            "review_id", pc.if_else(batch["id_given"], batch["review_id"], made)
        )
        former = former.append_column("author_id", pseudonyms(batch["author"], salt))
        *_, renamed, in_place = (
            pc.is_in(x, pa.array(self.reviews, pa.string())) for x in review_marks(former)
        )
        return pc.or_(
            self.covers(batch), pc.and_(batch["author"].is_valid(), pc.or_(renamed, in_place))
        )

    def bury(self, rows: pa.Table) -> None:
        """Its place marks a review only under an id that no other export has."""
        *marks, in_place = review_marks(rows)
        marks.append(
            in_place.filter(pa.array(map(is_opaque, given_ids(rows).to_pylist()), pa.bool_()))
        )
        self.reviews = sorted(
            {*self.reviews, *(x for each in marks for x in each.drop_null().to_pylist())}
        )


def predates_forgetting(workspace: Workspace, card: Path) -> bool:
    """Whether the results that a JSON file describes may quote a forgotten review."""
    made_after = read_json(card).get("forgettings", 0) if card.exists() else 0
    return bool(made_after < Tombstones.load(workspace).forgettings)


def review_marks(rows: pa.Table) -> list[pa.ChunkedArray]:
    """Ways to know a review again, null where one does not apply.

    An id alone is none, since two exports may both number their rows from 1.
    """
    ids, author, posted = given_ids(rows), rows["author_id"], rows["posted_at"]
    words, item = words_hashes(rows), [rows["domain"], rows["item_id"]]
    is_long = pc.greater_equal(pc.utf8_length(rows["text"]), TELLING_TEXT_LENGTH)
    is_telling = pc.or_kleene(is_long, pc.and_(author.is_valid(), posted.is_valid()))
    unchanged = hash_rows([pc.coalesce(author, ids), *item, posted, words])
    edited = pc.if_else(author.is_valid(), hash_rows([ids, rows["domain"], author]), None)
    renamed = pc.if_else(is_telling, hash_rows([words, author, posted]), None)
    return [unchanged, edited, renamed, hash_rows([ids, *item, author, posted])]


def _paths(workspace: Workspace) -> list[Path]:
    return [workspace.tombstones, workspace.local / workspace.tombstones.name]
