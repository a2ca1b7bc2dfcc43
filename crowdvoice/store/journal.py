"""The append-only store: immutable Parquet parts, named so that they sort in order of arrival.

Every part is written to the journal, which DVC never touches. `collect` mirrors the journal to
data/raw, which DVC versions, and back.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from crowdvoice.core.files import read_json, replacing
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import count_rows, format_version, read_parquet, write_parquet
from crowdvoice.core.schema import ITEM_SCHEMA
from crowdvoice.core.workspace import Workspace
from crowdvoice.readers.item_details import merged_items

Kind = Literal["reviews", "items", "imports"]
KINDS: tuple[Kind, ...] = ("reviews", "items", "imports")

TIME_FORMAT = "%Y%m%dT%H%M%S%f"


class Store:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def parts(self, kind: Kind = "reviews") -> dict[str, Path]:
        """Every part in the journal or data/raw by name, oldest first."""
        found = {**_list(self.workspace.raw, kind), **_list(self.workspace.journal_parts, kind)}
        return dict(sorted(found.items()))

    def quarantined(self) -> set[str]:
        """The stamps of the parts that failed their checks in the last run."""
        path = self.workspace.checks / "batches.json"
        batches = read_json(path)["batches"] if path.exists() else []
        return {part_stamp(batch["part"]) for batch in batches if not batch["passed"]}

    def drop_older_copies(self) -> None:
        """`dvc checkout` brings back a part as it was: with more rows, or in an older format."""
        copies: dict[str, list[Path]] = defaultdict(list)
        for folder in (self.workspace.journal_parts, self.workspace.raw):
            for name, path in _list(folder, "reviews").items():
                copies[part_stamp(name)].append(path)
        for paths in copies.values():
            if len({path.name for path in paths}) > 1:
                kept = min(paths, key=lambda path: (count_rows(path), -format_version(path)))
                for path in paths:
                    if path.name != kept.name:
                        path.unlink()

    def new_part(self, kind: Kind, content_hash: str) -> Path:
        """The journal path for a new part: after all others, even if the clock went back."""
        moment = datetime.now(UTC).replace(tzinfo=None)
        if names := list(self.parts(kind)):
            last = datetime.strptime(part_stamp(names[-1]), TIME_FORMAT)
            moment = max(moment, last + timedelta(microseconds=1))
        folder = self.workspace.journal_parts / kind
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{moment.strftime(TIME_FORMAT)}-{content_hash}.parquet"

    def items(self) -> pa.Table:
        """The items that a source described, each as last described."""
        latest = {
            (row["domain"], row["item_id"]): row
            for path in self.parts("items").values()
            for row in read_parquet(path).to_pylist()
        }
        return pa.Table.from_pylist(list(latest.values()), ITEM_SCHEMA)

    def describe_items(self, rows: Iterable[Mapping[str, Any]]) -> int:
        """Store the items that are new or changed, and count them. Hold the workspace lock.

        A stored detail that the rows leave out is kept.
        """
        stored = self.items().to_pylist()
        known = {tuple(row.values()) for row in stored}
        merged = merged_items([*stored, *rows]).to_pylist()
        new = [row for row in merged if tuple(row.values()) not in known]
        if new:
            path = self.new_part("items", hash_values(new))
            write_parquet(path, pa.Table.from_pylist(new, ITEM_SCHEMA))
        return len(new)

    def mirror(self, source: Path, target: Path) -> int:
        """Copy the parts that `source` has and `target` lacks, and count them."""
        copied = 0
        for kind in KINDS:
            present = _list(target, kind)
            (target / kind).mkdir(parents=True, exist_ok=True)
            for name, path in _list(source, kind).items():
                if name not in present:
                    with replacing(target / kind / path.name) as temporary:
                        shutil.copyfile(path, temporary)
                    copied += 1
        return copied


def part_stamp(name: str) -> str:
    """The half of a part's name that is its time of arrival, and outlasts a removal of rows."""
    return name.split("-")[0]


def _list(folder: Path, kind: Kind) -> dict[str, Path]:
    return {path.stem: path for path in (folder / kind).glob("*.parquet")}
