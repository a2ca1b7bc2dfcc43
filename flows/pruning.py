"""The flow that keeps the disk from filling. It never touches a review or a current result."""

from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count

from prefect import State, flow
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import ArtifactFilter, FlowFilter, FlowRunFilter
from prefect.client.schemas.objects import TERMINAL_STATES, FlowRun

from crowdvoice.config.params import load_settings
from crowdvoice.core.disk import MEGABYTE
from crowdvoice.core.messages import counted
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.runtime.supervision import final_state, say, supervised
from crowdvoice.flows.steps import Steps
from crowdvoice.tasks.maintenance.prune import drop_old_versions, shared_cache

PAGE = 200


@flow(name="crowdvoice-prune")
def prune(folder: str) -> State[None]:
    """Drop old versions from DVC's cache, and this workspace's old runs from Prefect."""
    workspace = Workspace.open(folder)
    with supervised(workspace, "prune") as record:
        settings = load_settings(workspace.params).pipeline
        run, history = Steps(workspace, record, settings.retries), settings.history
        run.run("versions", partial(_prune_versions, workspace, history.keep))
        run.run("runs", partial(_prune_runs, workspace, history.prefect_days))
    return final_state(record)


def _prune_versions(workspace: Workspace, keep: int) -> None:
    if shared := shared_cache(workspace):
        say("versions")(f"{shared} is left alone, since other projects may share it")
    else:
        say("versions")(f"freed {drop_old_versions(workspace, keep) / MEGABYTE:,.1f} MB")


def _prune_runs(workspace: Workspace, days: float) -> None:
    with get_client(sync_client=True) as client:
        old = _old_runs(client, workspace, datetime.now(UTC) - timedelta(days=days))
        for run in old:
            # The server deletes a run's tasks and logs with it, but not its artifacts.
            own = ArtifactFilter.model_validate({"flow_run_id": {"any_": [run.id]}})
            for artifact in client.read_artifacts(artifact_filter=own):
                client.delete_artifact(artifact.id)
            client.delete_flow_run(run.id)
    say("runs")(f"deleted {counted(len(old), 'Prefect run')}")


def _old_runs(client: SyncPrefectClient, workspace: Workspace, before: datetime) -> list[FlowRun]:
    flows = FlowFilter.model_validate({"name": {"like_": "crowdvoice"}})
    ended = {"state": {"type": {"any_": list(TERMINAL_STATES)}}}
    old = FlowRunFilter.model_validate({**ended, "expected_start_time": {"before_": before}})
    runs: list[FlowRun] = []
    for offset in count(step=PAGE):
        page = client.read_flow_runs(
            flow_filter=flows, flow_run_filter=old, offset=offset, limit=PAGE
        )
        runs += page
        if len(page) < PAGE:
            break
    return [run for run in runs if run.parameters.get("folder") == str(workspace.root)]
