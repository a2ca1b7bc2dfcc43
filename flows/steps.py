"""The Prefect tasks of a run. Each is tried again after a transient fault, and only then."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.runtime import task_run
from prefect.states import Failed

from crowdvoice.config.operations import Retries
from crowdvoice.core.disk import is_full
from crowdvoice.core.errors import TransientError
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.records import RunRecord
from crowdvoice.flows.runtime.supervision import failure_message, say

RECORDING_SECONDS, POLL_SECONDS = 15, 0.2


@dataclass(frozen=True)
class Steps:
    workspace: Workspace
    record: RunRecord
    retries: Retries
    begun: set[str] = field(default_factory=set)

    def task(self, name: str, work: Callable[[], State[Any] | None]) -> Task[[], Any]:
        """A failure goes into the record, and ends the task with its message and no traceback."""

        def attempt() -> State[Any] | None:
            self.begun.add(name)
            try:
                return work()
            except Exception as error:
                is_transient = isinstance(error, TransientError | OSError)
                if is_transient and self.may_retry and not is_full(self.workspace):
                    say(name, logging.WARNING)(f"{error} Trying again.")
                    raise
                self.record.fail(name, failure_message(self.workspace, error))
                say(name, logging.ERROR)(f"failed: {self.record.failures[name]}")
                return Failed(message=self.record.failures[name])

        delays = [self.retries.seconds * 2**number for number in range(self.retries.count)]
        # DVC decides what is fresh, so Prefect's own cache is off.
        return task(
            name=name,
            task_run_name=name,
            cache_policy=NO_CACHE,
            retries=self.retries.count,
            retry_delay_seconds=delays or None,
            retry_condition_fn=lambda *_, **__: name not in self.record.failures,
        )(attempt)

    def run(self, name: str, work: Callable[[], None]) -> bool:
        return self.task(name, work)(return_state=True).is_completed()

    def await_recording(self) -> None:
        """A task's states reach the server as events, which it drops if it is stopped too soon."""
        own = FlowRunFilter.model_validate({"id": {"any_": [self.record.flow_run]}})
        deadline = time.monotonic() + RECORDING_SECONDS
        with get_client(sync_client=True) as client:
            while time.monotonic() < deadline:
                tasks = client.read_task_runs(flow_run_filter=own)
                if self.begun <= {x.name for x in tasks if x.state and x.state.is_final()}:
                    return
                time.sleep(POLL_SECONDS)

    @property
    def may_retry(self) -> bool:
        return bool(task_run.run_count <= self.retries.count)
