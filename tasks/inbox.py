"""Imports the new and changed files of the inbox folders. It never moves or alters one."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import TransientError, UserError
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.intake import Intake
from crowdvoice.core.operations import Inbox
from crowdvoice.core.readers.reading import Reading
from crowdvoice.core.readers.sources import find_sources, offered_names
from crowdvoice.core.readers.storing import store_with
from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.core.store import Store
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.ledger import InboxFile, Ledger
from crowdvoice.tasks.outcome import explain
from crowdvoice.tasks.readings import read_any

log = logging.getLogger(__name__)

# What browsers and upload tools call a file until it is whole.
UNFINISHED_SUFFIXES = {".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload"}


class _StillChangingError(Exception):
    pass


def import_inbox(workspace: Workspace, inbox: Inbox) -> Iterator[str]:
    """Yield a line for each file that was imported, quarantined or left to wait.

    Hold the workspace lock.
    """
    folder, ledger = _located(workspace, inbox.folder), Ledger.load(workspace)
    if not folder.is_dir():
        raise TransientError(
            f"There is no folder {folder}. Make or mount it, or correct `inboxes` in params.yaml."
        )
    versions = {path: _version(path, inbox) for path in _files(folder)}
    known = {_located(workspace, each.path): each.version for each in ledger.files.values()}
    pending = [path for path, version in versions.items() if version != known.get(path)]
    ledger.quiet_since.setdefault(inbox.folder, datetime.now(UTC))
    if pending:
        intake, being_written = Intake(Store(workspace)), _open_for_writing()
        for path in pending:
            try:
                _require_whole(path, versions[path], inbox, being_written)
                yield from _import_file(workspace, inbox, path, versions[path], intake, ledger)
            except _StillChangingError:
                yield f"{path} waits: it may be half written"
    ledger.save(workspace)


def forget_absent_files(workspace: Workspace, inboxes: Sequence[Inbox]) -> None:
    """A quarantined file that was taken away, or whose inbox was, is no longer a problem."""
    ledger, folders = Ledger.load(workspace), [each.folder for each in inboxes]
    present = {
        path: each
        for path, each in ledger.files.items()
        if any(map(Path(path).is_relative_to, folders)) and _located(workspace, path).exists()
    }
    if present != ledger.files:
        ledger.model_copy(update={"files": present}).save(workspace)


def _import_file(
    workspace: Workspace, inbox: Inbox, path: Path, version: str, intake: Intake, ledger: Ledger
) -> Iterator[str]:
    named = Path(inbox.folder, path.relative_to(_located(workspace, inbox.folder)))
    entry = InboxFile(path=str(named), version=version, state="imported")
    try:
        reports = store_with(intake, _readings(workspace, inbox, path, version), workspace)
    except Exception as error:
        _require_whole(path, version, inbox)
        # Any other fault of the system is not this file's, and is tried again.
        if isinstance(error, OSError) and not isinstance(error, PermissionError):
            raise
        is_plain = isinstance(error, UserError | OSError)
        entry.state, entry.reason = "quarantined", str(error) if is_plain else explain(error)
        yield f"quarantined {entry.describe()}"
    else:
        if any(report.added + report.revised for report in reports):
            ledger.quiet_since[inbox.folder] = datetime.now(UTC)
        yield from (line for report in reports for line in str(report).split("\n"))
    ledger.files[entry.path] = entry


def _readings(workspace: Workspace, inbox: Inbox, path: Path, version: str) -> Iterator[Reading]:
    for source in find_sources([path]):
        for reading in read_any(source, inbox.read_options()):
            name = f"{_located(workspace, inbox.folder).name}/{reading.stem}"
            yield replace(reading, batches=(_from(name, each) for each in reading.batches))
    # The rows are committed only after this.
    _require_whole(path, version, inbox)


def _from(source: str, draft: pa.Table) -> pa.Table:
    """A source that names the inbox lets the checks compare one file with those before it."""
    if "source" not in draft.column_names:
        return draft.append_column(DRAFT_SCHEMA.field("source"), pa.repeat(source, len(draft)))
    place = draft.column_names.index("source")
    return draft.set_column(place, "source", pc.fill_null(draft["source"], source))


def _located(workspace: Workspace, path: str) -> Path:
    return workspace.root / Path(path).expanduser()


def _files(folder: Path) -> list[Path]:
    """Oldest first, so that a later export's edit supersedes an earlier one's."""
    names = offered_names(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    whole = [folder / name for name in names if name.suffix.lower() not in UNFINISHED_SUFFIXES]
    return sorted(whole, key=lambda path: path.stat().st_mtime)


def _version(path: Path, inbox: Inbox) -> str:
    found = path.stat()
    return hash_values(found.st_size, found.st_mtime_ns, found.st_ctime_ns, inbox.read_options())


def _require_whole(path: Path, version: str, inbox: Inbox, open_files: Sequence[str] = ()) -> None:
    if not path.exists() or _version(path, inbox) != version or str(path.resolve()) in open_files:
        raise _StillChangingError
    # A sender's clock may be ahead.
    if abs(time.time() - path.stat().st_mtime) < inbox.settle_seconds:
        raise _StillChangingError


def _open_for_writing() -> list[str]:
    """By this machine's processes, as far as they can be seen. Only Linux tells the mode."""
    opened = (each.info["open_files"] or [] for each in psutil.process_iter(["open_files"]))
    return [file.path for files in opened for file in files if getattr(file, "mode", "w") != "r"]
