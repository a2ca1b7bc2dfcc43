"""What surrounds every flow run: the lock, recovery, the record and the notifications."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from prefect import State, get_run_logger
from prefect.exceptions import FailedRun
from prefect.runtime import flow_run
from prefect.states import Completed, Failed

from crowdvoice.core.disk import DiskFullError, adjust_reserve, is_full, require_space
from crowdvoice.core.workspace import LOCK_HELD_VARIABLE, Workspace
from crowdvoice.flows.monitoring.conclusion import conclude
from crowdvoice.flows.monitoring.notifications import notify
from crowdvoice.flows.monitoring.records import RunKind, RunRecord, running_folder
from crowdvoice.flows.runtime.liveness import marked_alive
from crowdvoice.flows.runtime.recovery import mark_dead_runs, repair
from crowdvoice.tasks.execution.outcome import explain

log = logging.getLogger(__name__)

STOPPED = "It was stopped before its end. The next run takes up its work."


@contextmanager
def supervised(workspace: Workspace, kind: RunKind) -> Iterator[RunRecord]:
    """Yield the run's record, alone in the workspace. An error in the block goes into it."""
    adjust_reserve(workspace)
    with marked_alive(running_folder(workspace) / str(flow_run.id)), _alone(workspace):
        record = RunRecord(kind=kind, flow_run=str(flow_run.id), started=datetime.now(UTC))
        record.scheduled = flow_run.scheduled_start_time
        try:
            if mark_dead_runs(workspace):
                say("recovery")("An earlier run was killed. This one takes up its work.")
                # Now, while the record still tells of it.
                notify(workspace)
            repair(workspace, kind)
            record.follow(RunRecord.find(workspace))
            record.save(workspace)
            if kind != "prune":
                require_space(workspace)
            yield record
        except Exception as error:
            record.fail("run", failure_message(workspace, error))
        except BaseException:
            record.fail("run", STOPPED)
            raise
        finally:
            for line in conclude(workspace, record):
                say("notify")(line)


def failure_message(workspace: Workspace, error: BaseException) -> str:
    return explain(DiskFullError(workspace) if is_full(workspace) else error)


def final_state(record: RunRecord) -> State[None]:
    """Returned, not raised, so that the logs end with the causes and no traceback."""
    # Prefect's engine would log one all the same, of its own code.
    logging.getLogger("prefect.flow_runs").addFilter(_is_news)
    return Failed(message="\n".join(record.errors)) if record.failures else Completed()


def _is_news(line: logging.LogRecord) -> bool:
    return not (line.exc_info and isinstance(line.exc_info[1], FailedRun))


def say(step: str, level: int = logging.INFO) -> Callable[[str], None]:
    """Log a line both in Prefect and for the terminal."""

    def log_line(line: str) -> None:
        get_run_logger().log(level, "%s", line)
        log.info("%-18s %s", step, line)

    return log_line


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    """The flow's tasks work under its lock."""
    with workspace.lock(is_patient=True):
        before = os.environ.get(LOCK_HELD_VARIABLE, "")
        os.environ[LOCK_HELD_VARIABLE] = str(workspace.root)
        try:
            yield
        finally:
            os.environ[LOCK_HELD_VARIABLE] = before
