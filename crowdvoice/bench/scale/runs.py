"""The parts of `bench scale` that run the real commands in a workspace, and watch them."""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from huggingface_hub.constants import HF_HUB_CACHE

from crowdvoice.config.params_file import add_missing_sections
from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.files import read_json
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.tasks.maintenance.dvc_adapter import cache_folder

SECONDS_BETWEEN_LOOKS = 0.25
BEST_METHODS = {name: next(iter(each.methods)) for name, each in CAPABILITIES.items()}
# The champions are given: each is its capability's best method, and no growth retrains it.
SETTINGS: dict[str, Any] = {
    "encoder": "fast",
    "training": {"device": "cpu"},
    "snapshot": {"retrain_growth": 1e9},
    **{name: {"methods": [best], "champion": best} for name, best in BEST_METHODS.items()},
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Run:
    """`whole` is the import and then the run, with all their processes' memory added up.

    `new_bytes` are those that DVC's cache gained, which are those of every file that changed.
    """

    steps: dict[str, Cost]
    whole: Cost
    new_bytes: int


def train_champions(folder: Path, reviews: Iterable[pd.DataFrame]) -> tuple[Workspace, Run]:
    """The teacher's encodings are kept in the user's cache, for the next benchmark."""
    watch(["init", str(folder)])
    workspace, kept = Workspace.open(folder), EncodingCache.of_user().path
    workspace.params.write_text(json.dumps(SETTINGS))
    add_missing_sections(workspace.params)
    kept.parent.mkdir(parents=True, exist_ok=True)
    workspace.local.mkdir(exist_ok=True)
    workspace.encodings.symlink_to(kept)
    run = import_and_run(workspace, reviews, "promote")
    workspace.encodings.unlink()
    return workspace, run


def cold_copy(trained: Workspace, folder: Path) -> Workspace:
    """With the champions, and nothing that was made of any review since it was checked."""
    copy = Workspace(Path(shutil.copytree(trained.root, folder)))
    shutil.rmtree(copy.checks)
    shutil.rmtree(copy.prepared)
    return copy


def import_and_run(workspace: Workspace, reviews: Iterable[pd.DataFrame], *stages: str) -> Run:
    incoming = workspace.root.with_name("incoming")
    incoming.mkdir()
    for number, batch in enumerate(reviews):
        batch.to_parquet(incoming / f"reviews-{number:04}.parquet")
    where, before = ("--workspace", str(workspace.root)), _cached_bytes(workspace)
    imported = watch(["import", str(incoming), *where])
    shutil.rmtree(incoming)
    ran = watch(["run", *stages, *where])
    costs = read_json(workspace.local / "last_run.json")["costs"]
    steps = {"import": imported, **{name: Cost(**cost) for name, cost in costs.items()}}
    peak = max(imported.peak_bytes, ran.peak_bytes)
    return Run(steps, Cost(imported.seconds + ran.seconds, peak), _cached_bytes(workspace) - before)


def _cached_bytes(workspace: Workspace) -> int:
    return sum(path.stat().st_size for path in cache_folder(workspace).rglob("*"))


def cold_report(reviews: pd.DataFrame, folder: Path) -> Cost:
    """With default settings on the CPU. The models are downloaded, and no encoding is cached."""
    reviews.to_parquet(given := folder / "reviews.parquet")
    caches = {"XDG_CACHE_HOME": str(folder / "cache"), "HF_HUB_CACHE": HF_HUB_CACHE}
    return watch(
        ["report", str(given), "--out", str(folder / "report"), "--device", "cpu"], **caches
    )


def watch(arguments: list[str], program: str = "crowdvoice", **variables: str) -> Cost:
    """Run a command. Memory that its processes share counts once for each."""
    start, peak = time.perf_counter(), 0
    line = [sys.executable, "-P", "-m", program, *arguments]
    command = psutil.Popen(line, stdout=sys.__stderr__, env=os.environ | variables)
    while command.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [command, *command.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        with suppress(psutil.TimeoutExpired):
            command.wait(SECONDS_BETWEEN_LOOKS)
    if command.returncode:
        raise RunFailedError(f"`{program} {arguments[0]}` failed in the benchmark. See above.")
    return Cost(time.perf_counter() - start, peak)
