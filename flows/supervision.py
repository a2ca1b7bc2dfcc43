"""What surrounds every flow run: the lock, recovery, the record and the notifications."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from prefect import get_run_logger
from prefect.runtime import flow_run

from crowdvoice.core.disk import adjust_reserve, require_space
from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.workspace import LOCK_HELD_VARIABLE, Workspace
from crowdvoice.flows.conclusion import conclude, failure_message
from crowdvoice.flows.notifications import notify
from crowdvoice.flows.presence import present
from crowdvoice.flows.record import RunKind, RunRecord, running_folder
from crowdvoice.flows.recovery import mark_dead_runs, repair

log = logging.getLogger(__name__)

STOPPED = "It was stopped before its end. The next run takes up its work."


@contextmanager
def supervised(workspace: Workspace, kind: RunKind) -> Iterator[RunRecord]:
    """Yield the run's record, alone in the workspace. Any failure in it fails the flow run."""
    adjust_reserve(workspace)
    with present(running_folder(workspace) / str(flow_run.id)), _alone(workspace):
        record = RunRecord(kind=kind, flow_run=str(flow_run.id), started=datetime.now(UTC))
        try:
            if mark_dead_runs(workspace):
                say("recovery")("An earlier run was killed. This one takes up its work.")
                # Now, while the record still tells of it.
                notify(workspace)
            repair(workspace, kind)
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
    if record.failures:
        raise RunFailedError("\n".join(record.errors))


def say(step: str) -> Callable[[str], None]:
    """Log a line both in Prefect and for the terminal."""

    def log_line(line: str) -> None:
        get_run_logger().info("%s", line)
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
