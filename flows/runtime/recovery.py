"""Clears up after a run that died, so that the next needs no repair by hand."""

import shutil
from contextlib import suppress
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.exceptions import ObjectNotFound
from prefect.states import Crashed

from crowdvoice.core.files import remove_leftovers
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.records import RunKind, RunRecord, running_folder
from crowdvoice.flows.runtime.liveness import is_alive
from crowdvoice.tasks.maintenance import dvc_adapter
from crowdvoice.tasks.maintenance.git_history import remove_git_locks

DIED = "Its process was killed."


def mark_dead_runs(workspace: Workspace) -> int:
    """Prefect would show each as running for ever, and keep its deployment's slot for minutes."""
    marks = running_folder(workspace).glob("[!.]*")
    dead = [path for path in marks if not is_alive(path) and path.exists()]
    for path in dead:
        with get_client(sync_client=True) as client, suppress(ObjectNotFound):
            mark_crashed(client, UUID(path.name))
        path.unlink(missing_ok=True)
    return len(dead)


def mark_crashed(client: SyncPrefectClient, flow_run: UUID) -> None:
    state = client.read_flow_run(flow_run).state
    if state is None or not state.is_final():
        client.set_flow_run_state(flow_run, Crashed(message=DIED), force=True)
    own = FlowRunFilter.model_validate({"id": {"any_": [flow_run]}})
    for task in client.read_task_runs(flow_run_filter=own):
        if task.state and task.state.is_running():
            client.set_task_run_state(task.id, Crashed(message=DIED), force=True)


def repair(workspace: Workspace, kind: RunKind) -> None:
    """Hold the workspace lock."""
    remove_leftovers(workspace.journal, workspace.root / "data")
    dvc_adapter.recover(workspace)
    last = RunRecord.find(workspace, kind)
    if last is None or (state := last.state(workspace)) == "succeeded":
        return
    shutil.rmtree(workspace.scratch, ignore_errors=True)
    remove_leftovers(workspace.root / ".dvc")
    if state == "crashed":
        remove_git_locks(workspace, last.started)
