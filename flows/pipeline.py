"""The Prefect flow: crawl, then one task for each stage of dvc.yaml."""

import logging
import os
import sysconfig
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.task_runners import ThreadPoolTaskRunner

from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.runner import crawl_sources
from crowdvoice.flows.dvc_graph import DvcGraph
from crowdvoice.flows.record import RunRecord, StageState
from crowdvoice.tasks.collect import NO_CRAWL_VARIABLE, require_locked_parts
from crowdvoice.tasks.graph import refresh_graph
from crowdvoice.tasks.params_file import add_missing_sections
from crowdvoice.tasks.settings import load_settings
from crowdvoice.tasks.snapshot import request_retraining
from crowdvoice.tasks.stages import must_rerun

log = logging.getLogger(__name__)

PARALLEL_STAGES = 2


@flow(name="crowdvoice", task_runner=ThreadPoolTaskRunner(max_workers=PARALLEL_STAGES))
def pipeline(
    folder: str, stages: list[str] | None = None, retrain: bool = False, crawl: bool = True
) -> None:
    """Bring the workspace in `folder` up to date, as far as `stages`."""
    workspace = Workspace.open(folder)
    with workspace.lock():
        record = RunRecord(started=datetime.now(UTC))
        record.save(workspace)
        try:
            _run(workspace, stages or [], retrain, crawl, record)
        except Exception as error:
            record.errors.append(str(error))
            raise
        finally:
            record.ended = datetime.now(UTC)
            record.save(workspace)
    if record.errors:
        raise RunFailedError("\n".join(record.errors))


def _run(
    workspace: Workspace, stages: list[str], retrain: bool, crawl: bool, record: RunRecord
) -> None:
    has_sources = bool(load_settings(workspace.params).pipeline.sources)
    require_locked_parts(workspace)
    add_missing_sections(workspace.params)
    refresh_graph(workspace)
    plan = (graph := DvcGraph(workspace)).plan(stages)
    if retrain:
        request_retraining(workspace)
    if crawl and has_sources:
        crawled = crawl_task(workspace, return_state=True)
        if not crawled.is_completed():
            record.errors.append(str(crawled.result(raise_on_failure=False)))

    futures: dict[str, PrefectFuture[StageState]] = {}
    for name, upstream in plan.items():
        submit: Callable[..., Any] = stage_task.with_options(name=name, task_run_name=name).submit
        futures[name] = submit(workspace, graph, name, wait_for=[futures[n] for n in upstream])
    for name, future in futures.items():
        future.wait()
        if future.state.is_completed():
            record.stages[name] = future.result()
        elif future.state.is_pending():
            record.stages[name] = "not reached"
        else:
            record.stages[name] = "failed"
            record.errors.append(f"{name}: {future.result(raise_on_failure=False)}")


@task(name="crawl", task_run_name="crawl", cache_policy=NO_CACHE)
def crawl_task(workspace: Workspace) -> None:
    records = crawl_sources(workspace, load_settings(workspace.params).pipeline.sources)
    for record in records:
        _say("crawl", record.describe())
    if failed := [record.describe() for record in records if record.failed]:
        raise RunFailedError("\n".join(failed))


# DVC decides what is fresh, so Prefect's own cache is off.
@task(cache_policy=NO_CACHE)
def stage_task(workspace: Workspace, graph: DvcGraph, name: str) -> StageState:
    force = must_rerun(workspace, name)
    if not force and not graph.is_stale(name):
        _say(name, "up to date")
        return "fresh"
    environment = workspace.child_environment()
    # dvc.yaml's `crowdvoice` must be this one, even from an environment that was never activated.
    environment["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    environment[NO_CRAWL_VARIABLE] = "1"
    # Idle OpenMP threads spin by default, and starve the stage that runs beside them.
    environment.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    graph.reproduce(name, force, environment, lambda line: _say(name, line))
    return "ran"


def _say(stage: str, line: str) -> None:
    get_run_logger().info("%s", line)
    log.info("%-16s %s", stage, line)
