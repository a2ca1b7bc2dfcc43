"""The batches that failed their checks, and the inbox files that could not be read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import pandas as pd
import pyarrow as pa

from crowdvoice.core.errors import UserError
from crowdvoice.core.parquet import iter_parquet, to_frame
from crowdvoice.core.schema import REVIEW_SCHEMA
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.crawlers.records import clear_progress
from crowdvoice.store.erasure import erase
from crowdvoice.store.imports import stored_records
from crowdvoice.store.journal import Store, part_stamp
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.connections.inbox_ledger import InboxLedger
from crowdvoice.tasks.validation.verdicts import (
    BatchVerdict,
    Verdicts,
    describe_failures,
    lossy_imports,
    read_releases,
    undecided_batches,
    write_releases,
)


@dataclass(frozen=True)
class Quarantined:
    """A batch's `id` is its time of arrival. A file has no `rows`, since it could not be read.

    An "import" is a file that was read in part. Its `rows` are in the store, and are not held back.
    """

    id: str
    kind: Literal["batch", "file", "import"]
    origin: str
    rows: int | None
    reason: str


def list_quarantine(workspace: PathLike = ".") -> list[Quarantined]:
    """What waits for a decision, oldest batch first and then the files."""
    opened = Workspace.open(workspace)
    batches = list(map(_entry, undecided_batches(opened, Verdicts.load(opened))))
    files = InboxLedger.load(opened).quarantined
    return batches + [Quarantined(each.id, "file", each.path, None, each.reason) for each in files]


def show_quarantined(
    name: str, workspace: PathLike = ".", *, rows: int | None = None
) -> tuple[Quarantined, pd.DataFrame]:
    """An entry, named by its id or the start of it, and its first `rows` reviews, or all."""
    [entry] = _find([name], workspace)
    parts = Store(Workspace.open(workspace)).parts()
    paths = [path for part, path in parts.items() if part_stamp(part) == entry.id]
    batches = (b for path in paths for b in iter_parquet(path, REVIEW_SCHEMA.names, rows or 20_000))
    table = pa.concat_tables([REVIEW_SCHEMA.empty_table(), *islice(batches, rows and 1)])
    return entry, to_frame(table)


def release_quarantined(names: str | Iterable[str], workspace: PathLike = ".") -> list[Quarantined]:
    """Have the next run accept each batch as it is, and try each file again.

    An import's id, as `status` gives it, accepts the loss of the lines that could not be read.
    """
    opened = Workspace.open(workspace)
    with opened.lock():
        lossy = [
            Quarantined(x.id, "import", x.file, x.read, x.describe_losses())
            for x in lossy_imports(opened, stored_records(Store(opened)), 0)
        ]
        entries, ledger = _find(names, workspace, lossy), InboxLedger.load(opened)
        if stamps := [each.id for each in entries if each.kind != "file"]:
            write_releases(opened, [*read_releases(opened), *stamps])
        for each in entries:
            if each.kind == "file":
                ledger.files.pop(each.origin)
        ledger.save(opened)
    return entries


def drop_quarantined(
    names: str | Iterable[str], workspace: PathLike = ".", *, recrawl: bool = False
) -> list[Quarantined]:
    """Delete each batch from the store, and pass over each file until it changes.

    With `recrawl`, the next crawl reads every list to its end, and so finds the reviews again.
    """
    opened = Workspace.open(workspace)
    with opened.lock():
        entries, ledger = _find(names, workspace), InboxLedger.load(opened)
        if recrawl:
            clear_progress(opened)
        if stamps := [each.id for each in entries if each.kind == "batch"]:
            tombstones = Tombstones.load(opened)
            tombstones.batches = sorted({*tombstones.batches, *stamps})
            tombstones.save(opened)
            erase(opened, tombstones)
        for each in entries:
            if each.kind == "file":
                ledger.files[each.origin].state = "dropped"
        ledger.save(opened)
    return entries


def _entry(batch: BatchVerdict) -> Quarantined:
    origin, reason = ", ".join(batch.sources), describe_failures(batch.checks)
    return Quarantined(batch.stamp, "batch", origin, batch.rows, reason)


def _find(
    names: str | Iterable[str], workspace: PathLike, others: Sequence[Quarantined] = ()
) -> list[Quarantined]:
    """A released batch can still be shown, and dropped after all."""
    opened = Workspace.open(workspace)
    releases = read_releases(opened)
    released = [_entry(each) for each in Verdicts.load(opened).batches if each.stamp in releases]
    entries, found = list_quarantine(workspace) + released, []
    for name in [names] if isinstance(names, str) else names:
        # A part's whole name, as the report gives it, starts with its id.
        matches = [e for e in entries if name and (e.id.startswith(name) or name.startswith(e.id))]
        matches = matches or [each for each in others if each.id == name]
        if len(matches) != 1:
            problem = f"{len(matches)} entries start with" if matches else "No entry is called"
            raise UserError(f"{problem} {name!r}. `crowdvoice quarantine list` gives the ids.")
        found += matches
    return list(dict.fromkeys(found))
