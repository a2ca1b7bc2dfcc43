"""`bench scale`: each stage's time and memory on generated stores, beside the peers."""

import logging
import shutil
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from crowdvoice.bench.fitting import read_reviews
from crowdvoice.bench.saved_runs import Row
from crowdvoice.bench.scale import runs
from crowdvoice.bench.scale.peers import MINILM, PEER_ROWS, seconds_a_text
from crowdvoice.bench.scale.quality import fast_and_best
from crowdvoice.bench.scale.runs import Cost, Run
from crowdvoice.bench.scale.store import ROWS_A_BATCH, Generator
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.models.encoders.pretrained import MULTILINGUAL

log = logging.getLogger(__name__)

SMALL, MILLION, LARGEST = 100_000, 1_000_000, 10_000_000
# On disk, with DVC's copies and what a stage keeps there while it runs.
BYTES_A_REVIEW = 4000
NEW_SHARE = 0.01
REPORTED_ROWS = 5000
GIGABYTE = 1e9


def run(mirror: PathLike | None) -> pd.DataFrame:
    # In the current folder, since the usual temporary folder may be in memory.
    with TemporaryDirectory(prefix="bench-scale-", dir=".") as temporary:
        folder, generator = Path(temporary).resolve(), Generator.from_data_sets(mirror)
        parts = (
            _report_rows(mirror, folder),
            _pipeline_rows(generator, folder),
            _quality_rows(mirror),
        )
        table = pd.DataFrame(map(_logged, chain(*parts))).round(2)
    return table.sort_values("set", key=lambda names: names == "bars", kind="stable")


def _logged(row: Row) -> Row:
    """The table comes only after about an hour."""
    log.info("%s", row)
    return row


def _report_rows(mirror: PathLike | None, folder: Path) -> Iterator[Row]:
    """Of the item of amazon-devices that has the most reviews."""
    real = read_reviews("amazon-devices", mirror).dropna(subset="text")
    largest = real[real["item_id"] == real["item_id"].mode()[0]]
    rows = largest.sample(frac=1, random_state=0)[:REPORTED_ROWS]
    peer = seconds_a_text(MULTILINGUAL, rows["text"].tolist()) * len(rows)
    cost = runs.cold_report(rows[["title", "text", "rating", "posted_at"]], folder)
    name = f"{len(rows):,} real reviews"
    yield _cost_row(name, "the default report", cost)
    yield {"set": name, "step": "multilingual MiniLM, only encoding", "seconds": peer}
    yield _bar("the default report, against that", cost.seconds / peer, most=0.7)


def _pipeline_rows(generator: Generator, folder: Path) -> Iterator[Row]:
    log.info("Training the champions on %s reviews", f"{ROWS_A_BATCH:,}")
    trained, training = runs.train_champions(folder / "trained", generator.batches(ROWS_A_BATCH))
    yield from _run_rows(f"training on {ROWS_A_BATCH:,} reviews", training)
    time_peer = partial(seconds_a_text, MINILM, next(generator.batches(PEER_ROWS))["text"].tolist())
    wholes = {}
    for size in (SMALL, MILLION, *_largest(folder)):
        log.info("Timing %s reviews", f"{size:,}")
        name, workspace = f"{size:,} reviews", runs.cold_copy(trained, folder / str(size))
        # A shared machine's speed drifts, so the peer is timed on both sides of the run.
        before = time_peer()
        cold = runs.import_and_run(workspace, islice(generator.batches(size), 1, None))
        a_text = (before + time_peer()) / 2
        yield from _run_rows(name, cold)
        yield {"set": name, "step": "MiniLM, only encoding", "seconds": a_text * size}
        wholes[size] = cold.whole
        if size == SMALL:
            least = runs.import_and_run(workspace, generator.batches(1, seed=1))
            yield _cost_row(name, "a refresh with one more", least.whole)
        if size == MILLION:
            faster = a_text * size / cold.whole.seconds
            yield _bar(f"times faster than MiniLM at {size:,}", faster, least=50)
        if size >= MILLION:
            yield from _refresh_rows(workspace, generator, size, cold.whole)
        if size == MILLION:
            yield from _idle_rows(workspace, name)
            yield from _cluster_rows(workspace, size)
        shutil.rmtree(workspace.root)
    size, largest = wholes.popitem()
    yield _bar(f"peak GB at {size:,}, all processes", largest.peak_bytes / GIGABYTE, most=4)
    if size > MILLION:
        growth, most = largest.seconds / wholes[MILLION].seconds, 1.1 * size / MILLION
        yield _bar(f"time at {size:,} over that at {MILLION:,}", growth, most=most)


def _largest(folder: Path) -> list[int]:
    """Ten million, or as many whole millions as the disk can hold."""
    size = min(shutil.disk_usage(folder).free // BYTES_A_REVIEW // MILLION * MILLION, LARGEST)
    if size < LARGEST:
        log.warning(
            "The disk has room for %s reviews, and not for %s.", f"{size:,}", f"{LARGEST:,}"
        )
    return [size] if size > MILLION else []


def _refresh_rows(
    workspace: Workspace, generator: Generator, size: int, cold: Cost
) -> Iterator[Row]:
    """The new reviews fall on the items as the old ones do, and so touch most of them."""
    new = round(NEW_SHARE * size)
    refresh = runs.import_and_run(workspace, generator.batches(new, seed=1))
    yield from _run_rows(f"{new:,} more", refresh)
    share = 100 * refresh.whole.seconds / cold.seconds
    yield _bar(f"a refresh of {size:,} with {NEW_SHARE:.0%} more, in % of the whole", share, most=5)


def _idle_rows(workspace: Workspace, name: str) -> Iterator[Row]:
    idle = runs.watch(["run", "--workspace", str(workspace.root)])
    status = runs.watch(["--cd", str(workspace.root), "status"], "dvc")
    yield _cost_row(name, "a run with nothing to do", idle)
    yield _cost_row(name, "dvc status", status)
    yield _bar(
        "a run with nothing to do, against dvc status", idle.seconds / status.seconds, most=1
    )


def _cluster_rows(workspace: Workspace, size: int) -> Iterator[Row]:
    if find_spec("distributed") is None:
        log.warning("Dask is not installed, so it is not timed. It is the extra `dask`.")
        return
    from crowdvoice.bench.scale.cluster import stage_seconds

    one, two = (stage_seconds(workspace, workers) for workers in (1, 2))
    for stage in one:
        for workers, seconds in (("1 Dask worker", one[stage]), ("2 Dask workers", two[stage])):
            yield {"set": f"{size:,} reviews", "step": f"{stage}, {workers}", "seconds": seconds}
        yield _bar(f"{stage} on two Dask workers, against one", one[stage] / two[stage], least=1.7)


def _quality_rows(mirror: PathLike | None) -> Iterator[Row]:
    for name, fast, best in fast_and_best(mirror):
        for encoder, f1 in (("fast", fast), ("best", best)):
            yield {"set": name, "step": encoder, "F1 of complaints": f1}
        yield _bar(f"fast's F1 in % of best's, {name}", 100 * fast / best, least=90)


def _run_rows(name: str, run: Run) -> Iterator[Row]:
    yield from (_cost_row(name, step, cost) for step, cost in run.steps.items())
    yield _cost_row(name, "all, start to end", run.whole) | {"new GB": run.new_bytes / GIGABYTE}


def _cost_row(name: str, step: str, cost: Cost) -> Row:
    gigabytes = cost.peak_bytes / GIGABYTE
    return {"set": name, "step": step, "seconds": cost.seconds, "peak GB": gigabytes}


def _bar(step: str, measured: float, least: float = 0, most: float | None = None) -> Row:
    is_met = measured >= least if most is None else measured <= most
    bar = f"at least {least:g}" if most is None else f"at most {most:g}"
    met = "yes" if is_met else "no"
    return {"set": "bars", "step": step, "measured": measured, "bar": bar, "met": met}
