"""Running the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crowdvoice.core.errors import UserError
from crowdvoice.core.store import Store
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.flows.dvc_graph import DvcGraph
from crowdvoice.flows.launch import launch
from crowdvoice.tasks.collect import require_locked_parts
from crowdvoice.tasks.settings import load_settings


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
    """Run the Prefect flow: crawl the sources, then each stage that is out of date.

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
    sources = load_settings(opened.params).pipeline.sources
    if targets:
        DvcGraph(opened).plan(targets)
    require_locked_parts(opened)
    if not Store(opened).parts() and not (crawl and sources):
        raise UserError(
            f"{opened.root} has no reviews yet. Add some with `crowdvoice import FILE`, or list "
            "sources in params.yaml."
        )
    record = launch(opened, targets, retrain, crawl)
    return RunResult(dict(record.stages), opened.report if "publish" in record.stages else None)
