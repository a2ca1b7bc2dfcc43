"""A workspace's deployments, for `crowdvoice serve` and for prefect.yaml."""

import os
from typing import Any

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from crowdvoice.config.operations import DEPLOYMENTS, Deployment, Schedules
from crowdvoice.config.params import load_settings
from crowdvoice.core.errors import UserError
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.cron import check_schedules
from crowdvoice.flows.pipeline import refresh, retrain
from crowdvoice.flows.pruning import prune
from crowdvoice.flows.runtime.launch import OWN_SERVER_VARIABLE

FLOWS = {"refresh": refresh, "retrain": retrain, "prune": prune}
# A run that is due while the last still goes on is dropped, so none pile up.
ONE_AT_A_TIME = ConcurrencyLimitConfig(
    limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
)


def describe_workspace() -> dict[str, Any]:
    """prefect.yaml's build step: the current workspace's path, and each deployment's schedule."""
    workspace = Workspace.open(".")
    schedules = load_settings(workspace.params).pipeline.schedules
    check_schedules(schedules)
    described: dict[str, Any] = {"folder": str(workspace.root), "timezone": schedules.timezone}
    for name in DEPLOYMENTS:
        cron = getattr(schedules, name)
        is_active = bool(cron) and name in schedules.on_workers
        described[name] = {"cron": cron or getattr(Schedules(), name), "active": is_active}
    return described


def served_deployments(
    client: SyncPrefectClient, workspace: Workspace, schedules: Schedules
) -> dict[Deployment, RunnerDeployment]:
    """One with no schedule can still be started from the UI. One that moved to a worker goes."""
    # Prefect refuses some characters in a name.
    label = schedules.name or workspace.root.name.translate(dict.fromkeys(b"/%&><", "-"))
    served = {}
    for name in DEPLOYMENTS:
        _make_way(client, workspace, f"{FLOWS[name].name}/{label}", name in schedules.on_workers)
        if name not in schedules.on_workers:
            cron = getattr(schedules, name)
            deployment = FLOWS[name].to_deployment(
                label,
                schedules=[Cron(cron, timezone=schedules.timezone, active=True)] if cron else [],
                parameters={"folder": str(workspace.root)},
                concurrency_limit=ONE_AT_A_TIME,
                entrypoint_type=EntrypointType.MODULE_PATH,
            )
            assert isinstance(deployment, RunnerDeployment)
            served[name] = deployment
    return served


def _make_way(client: SyncPrefectClient, workspace: Workspace, name: str, is_moved: bool) -> None:
    try:
        found = client.read_deployment_by_name(name)
    except ObjectNotFound:
        return
    theirs = found.parameters.get("folder")
    # On its own server, another folder is this workspace before it was moved.
    is_shared = OWN_SERVER_VARIABLE not in os.environ
    if is_shared and theirs != str(workspace.root) and not found.paused:
        raise UserError(
            f"The deployment {name} belongs to the workspace {theirs}. Give this one another "
            "`schedules.name` in params.yaml, or pause that deployment."
        )
    if is_moved and not found.work_pool_name:
        client.delete_deployment(found.id)
