"""A process that has DVC reproduce one stage after another, so that each import is paid once.

DVC starts `crowdvoice stage` as it always does, and that command hands its work back to this
process. Requests come on stdin. A stage's log goes to stderr, then its result on a marked line.
"""

import errno
import gc
import os
import re
import select
import socket
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from crowdvoice.config.params import read_yaml
from crowdvoice.core.disk import DiskFullError, is_full
from crowdvoice.core.process import SUCCEEDED, WORKER_VARIABLE, set_up_process
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.records import StageCost
from crowdvoice.flows.runtime import memory
from crowdvoice.models.faults import machine_fault
from crowdvoice.tasks.execution.outcome import StaleResultsError, explain
from crowdvoice.tasks.maintenance.dvc_adapter import Reproducer, stale_stages
from crowdvoice.tasks.stages import run_stage

RESULT_MARK = "\x1e"
POLL_SECONDS = 0.02
# Anything more, such as a variable before it, needs a process of its own.
PLAIN_COMMAND = re.compile(r"crowdvoice stage (\w+)( \$\{key\})?")
# The system's faults that trying again will not cure.
LASTING_ERRORS = {errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EISDIR}


class StageRequest(BaseModel):
    """If it `surveys` and the stage is fresh, the result lists all the stages that are `stale`.

    That takes DVC as long as asking about three of them, one by one.
    """

    stage: str
    force: bool = False
    failure: str | None = None
    surveys: bool = False
    is_likely_stale: bool = False


class StageResult(BaseModel):
    ending: Literal["ran", "fresh", "failed", "transient", "disk full"]
    message: str = ""
    cost: StageCost | None = None
    kept_bytes: int = 0
    stale: list[str] | None = None

    @property
    def is_good(self) -> bool:
        return self.ending in ("ran", "fresh")


def reproduce(workspace: Workspace, request: StageRequest, sockets: Path) -> StageResult:
    """The current folder is the workspace. `sockets` is a folder that only this user can read."""
    try:
        has_run = _reproduce(workspace, request, str(sockets / str(os.getpid())))
        stale = stale_stages(workspace) if request.surveys and not has_run else None
    except Exception as error:
        return _failure(workspace, error)
    return StageResult(ending="ran" if has_run else "fresh", stale=stale)


def _reproduce(workspace: Workspace, request: StageRequest, address: str) -> bool:
    dvc, (name, _, key) = Reproducer(workspace), request.stage.partition("@")
    entry = read_yaml(workspace.graph).get("stages", {}).get(name, {})
    if not (plain := PLAIN_COMMAND.fullmatch(str(entry.get("do", entry).get("cmd")))):
        return dvc.reproduce(request.stage, request.force)
    with _listening(address) as listener, ThreadPoolExecutor(1) as thread:
        done = thread.submit(dvc.reproduce, request.stage, request.force, request.is_likely_stale)
        # A stage that is fresh, or in DVC's run cache, starts no command.
        while not done.done():
            if select.select([listener], [], [], POLL_SECONDS)[0]:
                with listener.accept()[0] as command:
                    with dvc.paused():
                        run_stage(workspace, plain[1], key or None, request.failure)
                    command.sendall(SUCCEEDED)
                break
        return done.result()


@contextmanager
def _listening(address: str) -> Iterator[socket.socket]:
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        os.environ[WORKER_VARIABLE] = address
        try:
            yield listener
        finally:
            del os.environ[WORKER_VARIABLE]
            Path(address).unlink()


def _failure(workspace: Workspace, error: Exception) -> StageResult:
    code = getattr(error, "errno", None)
    if is_full(workspace) or code in (errno.ENOSPC, errno.EDQUOT):
        return StageResult(ending="disk full", message=str(DiskFullError(workspace)))
    if isinstance(error, StaleResultsError):
        # The capability that failed has its own result.
        return StageResult(ending="ran")
    fault = error if isinstance(error, OSError) else machine_fault(error)
    if fault and code not in LASTING_ERRORS:
        return StageResult(ending="transient", message=str(fault))
    return StageResult(ending="failed", message=explain(error))


def main() -> None:
    gc.freeze()
    gc.enable()
    set_up_process()
    workspace, sockets = Workspace.open("."), Path(sys.argv[1])
    # A stage's own commands must not read the requests.
    requests = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for line in requests:
        memory.reset_peak()
        start = time.monotonic()
        result = reproduce(workspace, StageRequest.model_validate_json(line), sockets)
        seconds = round(time.monotonic() - start, 3)
        result.cost = StageCost(seconds=seconds, peak_bytes=memory.peak_bytes())
        memory.give_back()
        result.kept_bytes = memory.resident_bytes()
        sys.stderr.write(f"\n{RESULT_MARK}{result.model_dump_json()}\n")
        sys.stderr.flush()
