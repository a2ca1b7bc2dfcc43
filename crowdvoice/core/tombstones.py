"""What was removed from the store for good, as hashes that hold no text, name or id."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.hashing import HASH_BYTES
from crowdvoice.core.row_hashes import canonical, hash_rows, pseudonyms
from crowdvoice.core.workspace import Workspace

# Two rows that share a text this long are one review, or come from one source.
TELLING_TEXT_LENGTH = 40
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


def predates_forgetting(workspace: Workspace, card: Path) -> bool:
    """Whether the results that a JSON file describes may quote a forgotten review."""
    made_after = read_json(card).get("forgettings", 0) if card.exists() else 0
    return bool(made_after < Tombstones.load(workspace).forgettings)


def review_marks(rows: pa.Table) -> list[pa.ChunkedArray]:
    """Three ways to know a review again, null where one does not apply.

    An id alone is none, since two exports may both number their rows from 1.
    """
    ids, author, posted = _given_ids(rows), rows["author_id"], rows["posted_at"]
    words = pc.utf8_slice_codeunits(rows["content_hash"], 0, 2 * HASH_BYTES)
    is_long = pc.greater_equal(pc.utf8_length(rows["text"]), TELLING_TEXT_LENGTH)
    is_telling = pc.or_kleene(is_long, pc.and_(author.is_valid(), posted.is_valid()))
    in_place = hash_rows([ids, rows["domain"], rows["item_id"], author, posted])
    edited = pc.if_else(author.is_valid(), hash_rows([ids, rows["domain"], author]), None)
    renamed = pc.if_else(is_telling, hash_rows([words, author, posted]), None)
    return [in_place, edited, renamed]


def _paths(workspace: Workspace) -> list[Path]:
    return [workspace.tombstones, workspace.local / workspace.tombstones.name]


def _given_ids(rows: pa.Table) -> pa.ChunkedArray:
    """Without the prefix that the store gives an id that clashes."""
    ids = rows["review_id"]
    if not pc.any(pc.match_substring(ids, ":")).as_py():
        return ids
    columns = ["review_id", "source", "domain", "item_id"]
    rows_ids = zip(*(rows[name].to_pylist() for name in columns), strict=True)
    return pa.chunked_array([[_given_id(*each) for each in rows_ids]], pa.string())


def _given_id(stored: str, source: str, domain: str, item: str) -> str:
    particular = stored.removeprefix(f"{source}:{domain}:{item}:")
    if particular == stored:
        return stored.removeprefix(f"{source}:")
    return re.sub(r"@\d+$", "", particular)
