"""The flows that bring a workspace up to date: collect, then a task for each stage of dvc.yaml."""

import gc
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from prefect import State, flow
from prefect.task_runners import ThreadPoolTaskRunner

from crowdvoice.config.params import load_settings
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.collecting import crawl_and_import
from crowdvoice.flows.dvc_graph import DvcGraph
from crowdvoice.flows.monitoring.artifacts import create_artifacts
from crowdvoice.flows.monitoring.records import RunKind
from crowdvoice.flows.remembered_yaml import make_dvc_remember_yaml
from crowdvoice.flows.runtime.supervision import final_state, supervised
from crowdvoice.flows.staging import Staging
from crowdvoice.flows.steps import Steps
from crowdvoice.flows.versioning import keep_history
from crowdvoice.store.journal import Store
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.collect import require_locked_parts
from crowdvoice.tasks.maintenance.upgrade import upgrade
from crowdvoice.tasks.snapshot import request_retraining

PARALLEL_STAGES = 2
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


def warm_up(folder: str) -> None:
    """While the server starts: the imports and the parsing that a run begins with."""
    make_dvc_remember_yaml()
    # The run meets any mistake again, and records it.
    with suppress(Exception):
        workspace = Workspace.open(folder)
        load_settings(workspace.params)
        DvcGraph(workspace).plan()


def _update(
    folder: str, kind: RunKind, targets: Sequence[str], must_retrain: bool, may_crawl: bool
) -> State[None]:
    # Prefect starts a scheduled run's process. Its imports need no search for garbage at exit.
    gc.freeze()
    make_dvc_remember_yaml()
    workspace = Workspace.open(folder)
    with supervised(workspace, kind) as record:
        settings = load_settings(workspace.params).pipeline
        require_locked_parts(workspace)
        # In a clone that was just pulled, DVC has the only copy.
        Store(workspace).mirror(workspace.raw, workspace.journal_parts)
        Tombstones.restore(workspace)
        upgrade(workspace)
        plan = DvcGraph(workspace).plan(targets)
        if must_retrain:
            request_retraining(workspace)
        run = Steps(workspace, record, settings.retries)
        crawl_and_import(run, settings, may_crawl)
        Staging(run, plan).run()
        create_artifacts(workspace, record)
        # Short of that, dvc.lock mixes two runs' results.
        if record.has_published:
            keep_history(run, settings.history)
    return final_state(record)
