"""The flows that bring a workspace up to date: collect, then a task for each stage of dvc.yaml."""

import gc
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from prefect import State, flow
from prefect.task_runners import ThreadPoolTaskRunner

from crowdvoice.config.params import load_settings
from crowdvoice.core.addresses import is_address
from crowdvoice.core.errors import UserError
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.connections import crawl_and_import, export_all
from crowdvoice.flows.monitoring.artifacts import create_artifacts
from crowdvoice.flows.monitoring.records import RunKind
from crowdvoice.flows.plan import plan_stages
from crowdvoice.flows.runtime.fingerprint import Fingerprint, digest_of
from crowdvoice.flows.runtime.launch import TEMPORARY_VARIABLE
from crowdvoice.flows.runtime.supervision import final_state, supervised
from crowdvoice.flows.staging import Staging, open_pool
from crowdvoice.flows.steps import Steps
from crowdvoice.flows.versioning import keep_history
from crowdvoice.store.journal import Store
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.collect import require_locked_parts
from crowdvoice.tasks.connections.inbox import has_unread_files
from crowdvoice.tasks.execution.machine import PARALLEL_STAGES
from crowdvoice.tasks.maintenance import dvc_adapter
from crowdvoice.tasks.maintenance.upgrade import upgrade
from crowdvoice.tasks.snapshot import request_retraining, why_retraining_is_due
from crowdvoice.tasks.stages import must_rerun

THREADS: Any = ThreadPoolTaskRunner(max_workers=PARALLEL_STAGES)


@flow(name="crowdvoice", task_runner=THREADS)
def pipeline(
    folder: str, stages: list[str] | None = None, retrain: bool = False, crawl: bool = True
) -> State[None]:
    """Bring the workspace in `folder` up to date, as far as `stages`."""
    return _update(folder, "run", stages or [], must_retrain=retrain, may_crawl=crawl)


@flow(name="crowdvoice-refresh", task_runner=THREADS)
def refresh(folder: str) -> State[None]:
    """Collect, score with the champions and publish. It trains only if they cannot serve."""
    return _update(folder, "refresh", [], must_retrain=False, may_crawl=True)


@flow(name="crowdvoice-retrain", task_runner=THREADS)
def retrain(folder: str) -> State[None]:
    """Train on the store as it stands, promote what is better, and publish."""
    return _update(folder, "retrain", [], must_retrain=True, may_crawl=False)


def _update(
    folder: str, kind: RunKind, targets: Sequence[str], must_retrain: bool, may_crawl: bool
) -> State[None]:
    # Prefect starts a scheduled run's process. Its imports need no search for garbage at exit.
    gc.freeze()
    workspace = Workspace.open(folder)
    with supervised(workspace, kind) as record:
        settings = load_settings(workspace.params).pipeline
        require_locked_parts(workspace)
        # In a clone that was just pulled, DVC has the only copy.
        Store(workspace).mirror(workspace.raw, workspace.journal_parts)
        Tombstones.restore(workspace)
        upgrade(workspace)
        if must_retrain:
            request_retraining(workspace)
        steps = Steps(workspace, record, settings.retries)
        crawl_and_import(steps, settings, may_crawl)
        known = None if targets else Fingerprint.matching(workspace, kind == "refresh")
        with open_pool(steps) as pool:
            if not known:
                pool.warm_up()
            plan = known.plan if known else plan_stages(workspace, targets)
            Staging(steps, pool, plan, is_idle=bool(known)).run()
        create_artifacts(workspace, record)
        # Short of that, dvc.lock mixes two runs' results.
        if record.has_published:
            export_all(steps, settings.exports)
            keep_history(steps, settings.history)
        if not (known or targets or record.failures):
            # It only saves time, and a worker that trains may not see the inboxes.
            with suppress(OSError, UserError):
                _remember_if_finished(workspace, plan)
        if TEMPORARY_VARIABLE in os.environ:
            steps.await_recording()
    return final_state(record)


def _remember_if_finished(workspace: Workspace, plan: dict[str, list[str]]) -> None:
    """The fingerprint is taken first, so that a file which changes meanwhile does not match it."""
    settings = load_settings(workspace.params).pipeline
    local = [each for each in settings.inboxes if not is_address(each.folder)]
    watched = [*dvc_adapter.watched_paths(workspace), *(each.folder for each in local)]
    fingerprint = Fingerprint(
        digest=digest_of(workspace, watched),
        paths=watched,
        plan=plan,
        has_sources=bool(settings.sources),
        has_connections=bool(settings.databases or settings.exports or local != settings.inboxes),
        is_retraining_due=why_retraining_is_due(workspace) is not None,
    )
    has_work = (
        any("://" in path for path in watched)
        or any(must_rerun(workspace, stage, is_refresh=True) for stage in plan)
        or any(has_unread_files(workspace, each) for each in local)
        or load_settings(workspace.params).pipeline != settings
    )
    if not has_work and dvc_adapter.is_up_to_date(workspace):
        fingerprint.save(workspace)
