"""Runs a workspace's deployments when they are due, and watches for runs that die or hang."""

import asyncio
import logging
import threading
import time
from datetime import UTC, datetime
from itertools import count
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.runner import Runner

from crowdvoice.config.operations import DEPLOYMENTS, Schedules
from crowdvoice.config.params import load_settings
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.cron import next_firing
from crowdvoice.flows.deployments import served_deployments
from crowdvoice.flows.monitoring.notifications import notify
from crowdvoice.flows.monitoring.problems import due_times, overdue
from crowdvoice.flows.monitoring.records import Timetable
from crowdvoice.flows.runtime.recovery import mark_crashed, mark_dead_runs

log = logging.getLogger(__name__)

WATCH_SECONDS = 2
# For overdue runs. An address that is down is then not called every few seconds.
TURNS_A_LOOK = 150


def serve_deployments(workspace: Workspace) -> None:
    """Until SIGTERM, which pauses the schedules."""
    schedules = load_settings(workspace.params).pipeline.schedules
    runner, now = Runner(name="crowdvoice"), datetime.now(UTC)
    missed = [name for name, due in due_times(workspace, schedules).items() if due < now]
    with get_client(sync_client=True) as client:
        for name, deployment in served_deployments(client, workspace, schedules).items():
            served = runner.add_deployment(deployment)
            assert isinstance(served, UUID)
            _clear_orphans(client, served)
            if name in missed:
                log.info("A %s was missed, and runs now.", name)
                client.create_flow_run_from_deployment(served)
    known = Timetable.load(workspace).since
    for name in DEPLOYMENTS:
        if name not in known or (name in missed and name not in schedules.on_workers):
            Timetable.mark(workspace, name, now)
        due = next_firing(schedules, name, now)
        when = f"next at {due:%Y-%m-%d %H:%M %Z}" if due else "no schedule"
        log.info("%-8s %s%s", name, when, ", on a worker" * (name in schedules.on_workers))
    threading.Thread(target=_watch, args=(workspace, schedules), daemon=True).start()
    asyncio.run(runner.start())


def _clear_orphans(client: SyncPrefectClient, deployment: UUID) -> None:
    """The last `serve` took its runs with it. Those that fell due since are made up for by one."""
    own = {"deployment_id": {"any_": [deployment]}}
    begun = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
    for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(own | begun)):
        mark_crashed(client, run.id)
    late = {"state": {"name": {"any_": ["Late"]}}}
    while runs := client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(own | late)):
        for run in runs:
            client.delete_flow_run(run.id)


def _watch(workspace: Workspace, schedules: Schedules) -> None:
    """A dead or hanging run cannot speak for itself."""
    for turn in count():
        try:
            is_late = turn % TURNS_A_LOOK == 0 and overdue(workspace, schedules)
            if (mark_dead_runs(workspace) or is_late) and (note := notify(workspace)):
                log.info("%s", note)
        except Exception as error:
            log.warning("Could not check for dead runs: %s", error)
        time.sleep(WATCH_SECONDS)
