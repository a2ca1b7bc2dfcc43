"""Tells from files' sizes and times alone that a run has nothing to do.

It imports neither Prefect, DVC nor pandas, which would take most of such a run's time.
"""

import hashlib
import logging
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.conclusion import conclude
from crowdvoice.flows.monitoring.records import RunRecord

log = logging.getLogger(__name__)

# Besides those that dvc.lock names.
WATCHED = (
    *("params.yaml", "dvc.yaml", "dvc.lock", "journal", ".dvc/config", ".dvc/config.local"),
    ".dvc/cache",
    *(f".crowdvoice/{name}.json" for name in ("inboxes", "retraining_due", "tombstones")),
)
PACKAGES = ("crowdvoice", *(f"crowdvoice.{x}" for x in ("crawlers", "flows", "models", "tasks")))


class Fingerprint(BaseModel):
    """Of a workspace in which DVC found every stage of the `plan` fresh."""

    digest: str
    paths: list[str]
    plan: dict[str, list[str]]
    has_sources: bool
    # No file here shows what is new in a database, or missing from an export.
    has_connections: bool = False
    is_retraining_due: bool

    @classmethod
    def matching(cls, workspace: Workspace, is_refresh: bool = False) -> "Fingerprint | None":
        """The saved one, if nothing has changed since. Only a refresh may put off a retraining."""
        if not _path(workspace).exists():
            return None
        saved = cls.model_validate(read_json(_path(workspace)))
        if saved.is_retraining_due and not is_refresh:
            return None
        return saved if saved.digest == digest_of(workspace, saved.paths) else None

    def save(self, workspace: Workspace) -> None:
        write_json(_path(workspace), self.model_dump())


def run_if_idle(workspace: Workspace, may_crawl: bool) -> RunRecord | None:
    """Records and reports a run with every stage fresh. None if there may be work."""
    with workspace.lock():
        last, known = RunRecord.find(workspace), Fingerprint.matching(workspace)
        is_well = last and last.ended and not (last.failures or last.still_open)
        if not (is_well and known) or known.has_connections or (may_crawl and known.has_sources):
            return None
        record = RunRecord(started=datetime.now(UTC), stages=dict.fromkeys(known.plan, "fresh"))
        for line in ("Nothing has changed since the last run.", *conclude(workspace, record)):
            log.info("%s", line)
    return record


def _path(workspace: Workspace) -> Path:
    return workspace.local / "fingerprint.json"


def digest_of(workspace: Workspace, paths: list[str]) -> str:
    own = (workspace.root / Path(each).expanduser() for each in (*WATCHED, *paths))
    code = (Path(str(files(package))) for package in PACKAGES)
    stamps = [stamp for path in (*own, *code) for stamp in _stamps(path, frozenset())]
    # Installing any library changes this folder.
    libraries = Path(sysconfig.get_path("purelib")).stat().st_mtime_ns
    return hashlib.sha256(ascii([stamps, libraries]).encode()).hexdigest()


def _stamps(path: Path, above: frozenset[int]) -> Iterator[tuple[str, int, int, int]]:
    """Of each file under the path. It follows links, but not in circles."""
    with suppress(OSError):
        found = path.stat()
        if not path.is_dir():
            yield path.name, found.st_size, found.st_mtime_ns, found.st_ctime_ns
        elif path.name != "__pycache__" and found.st_ino not in above:
            yield path.name, 0, 0, 0
            for inner in sorted(path.iterdir()):
                yield from _stamps(inner, above | {found.st_ino})
