"""The lock that keeps two commands from writing to one workspace."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from crowdvoice.core.errors import UserError

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1


@contextmanager
def locked(path: Path, workspace: Path, wait_seconds: float) -> Iterator[None]:
    lock, deadline = FileLock(path), time.monotonic() + wait_seconds
    if not _take(lock, path):
        log.info("Waiting for another command to finish in %s", workspace)
        while not _take(lock, path):
            if time.monotonic() > deadline:
                raise UserError(
                    f"Another command is writing to {workspace}. Try again when it has ended."
                )
            time.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


def _take(lock: FileLock, path: Path) -> bool:
    """Under `dvc repro` each stage takes the lock anew, so the first claims it for the rest."""
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    claim, own = path.with_suffix(".repro"), _enclosing_repro()
    other = claim.read_text() if claim.exists() else ""
    if other and other != own and other == _identity(int(other.split()[0])):
        lock.release()
        return False
    if own:
        claim.write_text(own)
    else:
        claim.unlink(missing_ok=True)
    return True


def _enclosing_repro() -> str | None:
    with suppress(psutil.Error):
        # `crowdvoice stage` is the child of DVC, or of the shell that DVC starts.
        for parent in psutil.Process().parents()[:2]:
            words = parent.cmdline()
            if "repro" in words and any(Path(word).name == "dvc" for word in words):
                return _identity(parent.pid)
    return None


def _identity(pid: int) -> str | None:
    """Of a live process. Its id alone may be used again."""
    with suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return f"{pid} {process.create_time()}"
    return None
