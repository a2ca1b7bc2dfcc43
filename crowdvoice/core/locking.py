"""The lock that keeps two commands from writing to one workspace."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from crowdvoice.core.errors import UserError

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
# DVC sets this for a stage's command.
STAGE_VARIABLE = "DVC_STAGE"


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
    claim = path.with_suffix(".repro")
    holder = claim.read_text() if claim.exists() else ""
    if holder and holder == _identity(pid := int(holder.split()[0])):
        own = psutil.Process()
        if not (is_ours := pid in (each.pid for each in (own, *own.parents()))):
            lock.release()
        return is_ours
    claim.unlink(missing_ok=True)
    if STAGE_VARIABLE in os.environ:
        claim.write_text(_repro_identity() or "")
    return True


def _repro_identity() -> str | None:
    """Of the DVC that runs this stage. Some shells stay between the two, and end with the stage."""
    with suppress(psutil.Error):
        for parent in psutil.Process().parents():
            if STAGE_VARIABLE not in parent.environ():
                return _identity(parent.pid)
    return None


def _identity(pid: int) -> str | None:
    """Of a live process. Its id alone may be used again."""
    with suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            # Counted from the boot, since a correction of the clock moves both.
            return f"{pid} {process.create_time() - psutil.boot_time():.2f}"
    return None
