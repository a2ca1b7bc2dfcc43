"""A process that has DVC reproduce one stage after another, so that each import is paid once.

Orders come on stdin. A stage's log goes to stderr, and then its verdict, on a line that is marked.
This replaces one of DVC's internals, so DVC is pinned and the tests run it.
"""

import errno
import gc
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.stage import run
from pydantic import BaseModel

from crowdvoice.core.disk import DiskFullError, is_full
from crowdvoice.core.process import set_up_process
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.records import StageCost
from crowdvoice.flows.remembered_hashes import dependencies_hashed_once
from crowdvoice.flows.remembered_yaml import make_dvc_remember_yaml
from crowdvoice.flows.runtime import memory
from crowdvoice.flows.whole_writes import make_dvc_write_whole
from crowdvoice.models.faults import machine_fault
from crowdvoice.tasks.execution.outcome import StaleResultsError, explain
from crowdvoice.tasks.stages import run_stage

VERDICT_MARK = "\x1e"
STAGE_COMMAND = ["crowdvoice", "stage"]
# The system's faults that trying again will not cure.
LASTING_ERRORS = {errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EISDIR}


class Order(BaseModel):
    stage: str
    force: bool = False
    failure: str | None = None


class Verdict(BaseModel):
    ending: Literal["ran", "fresh", "failed", "transient", "disk full"]
    message: str = ""
    cost: StageCost | None = None
    kept_bytes: int = 0

    @property
    def is_good(self) -> bool:
        return self.ending in ("ran", "fresh")


def obey(workspace: Workspace, order: Order) -> Verdict:
    try:
        with (
            dependencies_hashed_once() as forget_hashes,
            _own_commands(workspace, order, afterwards=forget_hashes),
            Repo(".", _wait_for_lock=True) as repo,
        ):
            has_run = repo.reproduce([order.stage], single_item=True, force=order.force)
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, DvcException) and cause.__cause__:
            cause = cause.__cause__
        return _verdict(workspace, cause)
    return Verdict(ending="ran" if has_run else "fresh")


def _verdict(workspace: Workspace, error: BaseException) -> Verdict:
    code = getattr(error, "errno", None)
    if is_full(workspace) or code in (errno.ENOSPC, errno.EDQUOT):
        return Verdict(ending="disk full", message=str(DiskFullError(workspace)))
    if isinstance(error, StaleResultsError):
        # The capability that failed has its own verdict.
        return Verdict(ending="ran")
    fault = error if isinstance(error, OSError) else machine_fault(error)
    if fault and code not in LASTING_ERRORS:
        return Verdict(ending="transient", message=str(fault))
    message = str(error) if isinstance(error, DvcException) else explain(error)
    return Verdict(ending="failed", message=message)


@contextmanager
def _own_commands(
    workspace: Workspace, order: Order, afterwards: Callable[[], None]
) -> Iterator[None]:
    """`crowdvoice stage` runs in this process. A command of the user's own runs in a shell."""
    in_shell = run._run

    def run_command(executable: str, command: str, **options: Any) -> None:
        words = command.split()
        if words[:2] != STAGE_COMMAND or len(words) > 4 or shlex.join(words) != command:
            in_shell(executable, command, **options)
        else:
            run_stage(workspace, words[2], next(iter(words[3:]), None), order.failure)
        afterwards()

    run._run = run_command
    try:
        yield
    finally:
        run._run = in_shell


def main() -> None:
    gc.freeze()
    gc.enable()
    set_up_process()
    make_dvc_write_whole()
    make_dvc_remember_yaml()
    workspace = Workspace.open(".")
    # A stage's own commands must not read the orders.
    orders = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for line in orders:
        memory.reset_peak()
        start = time.monotonic()
        verdict = obey(workspace, Order.model_validate_json(line))
        seconds = round(time.monotonic() - start, 3)
        verdict.cost = StageCost(seconds=seconds, peak_bytes=memory.peak_bytes())
        memory.give_back()
        verdict.kept_bytes = memory.resident_bytes()
        sys.stderr.write(f"\n{VERDICT_MARK}{verdict.model_dump_json()}\n")
        sys.stderr.flush()
