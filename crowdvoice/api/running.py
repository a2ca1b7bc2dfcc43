"""Running the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.flows.runtime.fingerprint import run_if_idle


@dataclass(frozen=True)
class RunResult:
    """`stages` says of each whether it "ran" or was "fresh". `report` is None short of publish."""

    stages: dict[str, str]
    report: Path | None


def run(
    workspace: PathLike = ".",
    stages: str | Sequence[str] = (),
    *,
    retrain: bool = False,
    crawl: bool = True,
) -> RunResult:
    """Run the Prefect flow: collect from the sources and inboxes, then each stale stage.

    Args:
        workspace: its folder.
        stages: stop after these, such as "prepare" or "train@digest". By default, run all.
        retrain: move the snapshot and train again, however little is new.
        crawl: whether to crawl the sources in params.yaml first.

    Raises:
        UserError: if a setting or a stage's name is wrong. Nothing has changed.
        RunFailedError: if a source, stage or capability failed.
    """
    opened = Workspace.open(workspace)
    targets = [stages] if isinstance(stages, str) else list(stages)
    record = None if targets or retrain else run_if_idle(opened, crawl)
    if record is None:
        from crowdvoice.flows.runtime.launch import launch

        record = launch(opened, targets, retrain, crawl)
    return RunResult(dict(record.stages), opened.report if "publish" in record.stages else None)


def serve(workspace: PathLike = ".", *, host: str = "127.0.0.1", port: int = 4200) -> None:
    """Run the schedules in params.yaml until interrupted.

    It starts a Prefect server and its UI on `host` and `port`, unless PREFECT_API_URL names one.

    Raises:
        UserError: if a setting is wrong, the port is taken, or the workspace is served already.
        RunFailedError: if the server or the scheduler died.
    """
    from crowdvoice.config.params import load_settings
    from crowdvoice.flows.cron import check_schedules
    from crowdvoice.flows.runtime import serving

    opened = Workspace.open(workspace)
    check_schedules(load_settings(opened.params).pipeline.schedules)
    serving.serve(opened, host, port)
