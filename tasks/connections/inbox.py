"""Imports the new and changed files of the inbox folders. It never moves or alters one."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path, PurePath

import psutil
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.config.connections import Inbox
from crowdvoice.core.addresses import is_address, reaching, remote_path, shown
from crowdvoice.core.errors import TransientError, UserError
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.workspace import Workspace
from crowdvoice.readers.reading import Reading
from crowdvoice.readers.sources import find_sources, offered_names
from crowdvoice.store.importing import store_with
from crowdvoice.store.intake import Intake
from crowdvoice.store.journal import Store, part_stamp
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.connections.file_readers import read_any
from crowdvoice.tasks.connections.inbox_ledger import InboxFile, InboxLedger
from crowdvoice.tasks.execution.outcome import explain
from crowdvoice.tasks.validation.verdicts import Verdicts

# What browsers and upload tools call a file until it is whole.
UNFINISHED_SUFFIXES = {".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload"}
FLAGS_NOTE = " For an inbox, such a flag is a setting under `inboxes` in params.yaml."


class _StillChangingError(Exception):
    pass


def import_inbox(workspace: Workspace, inbox: Inbox) -> Iterator[str]:
    """Yield a line for each file that was imported, quarantined or left to wait.

    Hold the workspace lock.
    """
    with reaching(inbox.folder) if is_address(inbox.folder) else nullcontext():
        yield from _InboxReader(workspace, inbox).read()


def has_unread_files(workspace: Workspace, inbox: Inbox) -> bool:
    """Such as one that waits because it may be half written."""
    reader = _InboxReader(workspace, inbox)
    return bool(reader.unread(reader.paths()))


def forget_other_inboxes(workspace: Workspace, inboxes: Sequence[Inbox]) -> None:
    """A quarantined file is no longer a problem once its inbox is out of params.yaml."""
    ledger, folders = InboxLedger.load(workspace), {each.folder for each in inboxes}
    files = {name: each for name, each in ledger.files.items() if each.inbox in folders}
    if files != ledger.files:
        ledger.model_copy(update={"files": files}).save(workspace)


class _InboxReader:
    def __init__(self, workspace: Workspace, inbox: Inbox) -> None:
        self._workspace, self._inbox, self._store = workspace, inbox, Store(workspace)
        self._is_remote = is_address(inbox.folder)
        self._folder = (
            remote_path(inbox.folder)
            if self._is_remote
            else workspace.root / Path(inbox.folder).expanduser()
        )
        self._ledger = InboxLedger.load(workspace)
        self._last_checked = max((b.stamp for b in Verdicts.load(workspace).batches), default="")

    def read(self) -> Iterator[str]:
        ledger, inbox = self._ledger, self._inbox
        if not self._folder.is_dir():
            cure = "Make or mount it, or correct `inboxes` in params.yaml."
            raise TransientError(f"There is no folder {shown(str(self._folder))}. {cure}")
        paths = self.paths()
        # An empty folder may be a mount point with nothing on it, whose files will be back.
        ledger.files = {
            name: each
            for name, each in ledger.files.items()
            if each.inbox != inbox.folder or name in paths or (not paths and not each.is_held)
        }
        ledger.quiet_since.setdefault(inbox.folder, datetime.now(UTC))
        if pending := self.unread(paths):
            intake, being_written = (
                Intake(self._store),
                [] if self._is_remote else _open_for_writing(),
            )
            for name, version in pending.items():
                entry = InboxFile(inbox=inbox.folder, path=name, version=version)
                try:
                    self._require_whole(paths[name], entry, being_written)
                    yield from self._import(paths[name], entry, intake)
                except _StillChangingError:
                    yield f"{name} waits: it may be half written"
        ledger.save(self._workspace)

    def paths(self) -> dict[str, Path]:
        return {self._name(path): path for path in _files(self._folder)}

    def unread(self, paths: dict[str, Path]) -> dict[str, str]:
        """The versions of the files that are new or changed."""
        failed = {*self._store.quarantined(), *Tombstones.load(self._workspace).batches}
        settled = {x: f.version for x, f in self._ledger.files.items() if not f.leaned_on(failed)}
        versions = {name: self._version(path) for name, path in paths.items()}
        return {name: each for name, each in versions.items() if each != settled.get(name)}

    def _import(self, path: Path, entry: InboxFile, intake: Intake) -> Iterator[str]:
        newest = max(map(part_stamp, self._store.parts()), default="")
        try:
            reports = store_with(intake, self._readings(path, entry), self._workspace)
        except Exception as error:
            self._require_whole(path, entry)
            # Any other fault of the system is not this file's, and is tried again.
            is_the_systems = isinstance(error, OSError) and not isinstance(error, PermissionError)
            if is_the_systems or (self._is_remote and not isinstance(error, UserError)):
                raise
            entry.state = "quarantined"
            entry.reason = explain(error)
            entry.reason += FLAGS_NOTE if " --" in entry.reason else ""
            yield f"quarantined {entry.describe()}"
        else:
            if any(report.known for report in reports):
                entry.unchecked = self._last_checked, newest
            if any(report.added + report.revised for report in reports):
                self._ledger.quiet_since[entry.inbox] = datetime.now(UTC)
            yield from (line for report in reports for line in str(report).split("\n"))
        self._ledger.files[entry.path] = entry

    def _readings(self, path: Path, entry: InboxFile) -> Iterator[Reading]:
        within = self._within(path)
        if not self._is_remote and entry.path != str(Path(self._inbox.folder, within)):
            raise UserError(f"The name of {entry.path} is not UTF-8. Rename it.")
        habits = self._ledger.habits.setdefault(self._inbox.folder, {})
        for source in find_sources([path]):
            for reading in read_any(source, replace(self._inbox.read_options(), habits=habits)):
                habits |= reading.habits
                name = str(Path(self._folder.name, within.parent, reading.stem))
                yield replace(reading, batches=(_from(name, each) for each in reading.batches))
        # The rows are committed only after this.
        self._require_whole(path, entry)

    def _name(self, path: Path) -> str:
        if self._is_remote:
            return f"{shown(self._inbox.folder).rstrip('/')}/{self._within(path)}"
        named = Path(self._inbox.folder, self._within(path))
        return os.fsencode(named).decode(errors="backslashreplace")

    def _within(self, path: Path) -> PurePath:
        return PurePath(*path.parts[len(self._folder.parts) :])

    def _version(self, path: Path) -> str:
        found, options = path.stat(), self._inbox.read_options()
        if self._is_remote:
            # Its times may be in whole seconds, but an object store's tag follows the content.
            return hash_values(path.fs.ukey(path.path), options)  # type: ignore[attr-defined]
        return hash_values(found.st_size, found.st_mtime_ns, found.st_ctime_ns, options)

    def _require_whole(self, path: Path, entry: InboxFile, open_files: Sequence[str] = ()) -> None:
        if not path.exists() or self._version(path) != entry.version:
            raise _StillChangingError
        # A sender's clock may be ahead.
        is_fresh = abs(time.time() - path.stat().st_mtime) < self._inbox.settle_seconds
        if is_fresh or str(path.resolve()) in open_files:
            raise _StillChangingError


def _from(source: str, draft: pa.Table) -> pa.Table:
    """A source that names the inbox lets the checks compare one file with those before it."""
    if "source" not in draft.column_names:
        return draft.append_column("source", pa.repeat(source, len(draft)))
    place = draft.column_names.index("source")
    return draft.set_column(place, "source", pc.fill_null(draft["source"], source))


def _files(folder: Path) -> list[Path]:
    """Oldest first, so that a later export's edit supersedes an earlier one's."""
    names = offered_names(_walk(folder, PurePath(), frozenset()))
    whole = [folder / str(name) for name in names if name.suffix.lower() not in UNFINISHED_SUFFIXES]
    return sorted(whole, key=lambda path: path.stat().st_mtime)


def _walk(folder: Path, within: PurePath, above: frozenset[Path]) -> Iterator[PurePath]:
    """Unlike `rglob`, it follows links, and does not take a closed folder for an empty one."""
    for path in folder.iterdir():
        if path.is_file():
            yield within / path.name
        elif (
            path.is_dir()
            and path.resolve() not in above
            and not path.name.startswith((".", "lost+"))
        ):
            yield from _walk(path, within / path.name, above | {folder.resolve(), path.resolve()})


def _open_for_writing() -> list[str]:
    """By this machine's processes, as far as they can be seen. Only Linux tells the mode."""
    opened = (each.info["open_files"] or [] for each in psutil.process_iter(["open_files"]))
    return [file.path for files in opened for file in files if getattr(file, "mode", "w") != "r"]
