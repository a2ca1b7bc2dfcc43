"""`bench scale`: each stage's time and memory on generated stores, beside the peers."""

import logging
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from crowdvoice.bench.digest.peers import require_sumy
from crowdvoice.bench.saved_runs import Row
from crowdvoice.bench.scale import methods, runs
from crowdvoice.bench.scale.runs import Cost, Run
from crowdvoice.bench.scale.store import ROWS_A_BATCH, Generator
from crowdvoice.bench.sentiment.sets import load_blitzer_labelled
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import read_dataframe
from crowdvoice.readers.tables import read_table

log = logging.getLogger(__name__)

SIZES = (100_000, 1_000_000)
NEW_SHARE = 0.01
# A slow peer is timed on this many rows, and the item to digest has as many.
PEER_ROWS = 2000
COMPARED_ROWS = 300
GIGABYTE = 1e9


def run(mirror: PathLike | None) -> pd.DataFrame:
    require_sumy()
    generator = Generator.from_data_sets(mirror)
    blitzer = load_blitzer_labelled(mirror)
    # In the current folder, since the usual temporary folder may be in memory.
    with TemporaryDirectory(prefix="bench-scale-", dir=".") as folder:
        rows = list(map(_logged, _pipeline_rows(generator, Path(folder).resolve())))
    rows += map(_logged, _method_rows(generator, blitzer))
    table = pd.DataFrame(rows).round(2)
    return table.sort_values("set", key=lambda names: names == "bars", kind="stable")


def _logged(row: Row) -> Row:
    """The table comes only after most of an hour."""
    log.info("%s", row)
    return row


def _pipeline_rows(generator: Generator, folder: Path) -> Iterator[Row]:
    log.info("Training the champions on %s reviews", f"{ROWS_A_BATCH:,}")
    trained, training = runs.train_champions(folder / "trained", generator.batches(ROWS_A_BATCH))
    yield from _run_rows(f"training on {ROWS_A_BATCH:,} reviews", training)
    texts = next(generator.batches(PEER_ROWS))["text"].tolist()
    wholes = []
    for size in SIZES:
        log.info("Timing %s reviews", f"{size:,}")
        workspace = runs.cold_copy(trained, folder / str(size))
        cold = runs.import_and_run(workspace, islice(generator.batches(size), 1, None))
        peer = methods.minilm_seconds(texts) * size / len(texts)
        yield from _run_rows(f"{size:,} reviews", cold)
        yield {"set": f"{size:,} reviews", "step": "MiniLM, only encoding", "seconds": peer}
        yield _bar(f"times faster than MiniLM at {size:,}", peer / cold.whole.seconds, least=10)
        wholes.append(cold.whole)
        if size == SIZES[0]:
            yield from _cluster_rows(workspace, size)
        else:
            yield from _refresh_rows(workspace, generator, size, cold.whole)
        shutil.rmtree(workspace.root)
    small, large = wholes
    yield _bar(
        f"time at {SIZES[1]:,} over that at {SIZES[0]:,}", large.seconds / small.seconds, most=11
    )
    yield _bar(f"peak GB at {SIZES[1]:,}, all processes", large.peak_bytes / GIGABYTE, most=4)


def _refresh_rows(
    workspace: Workspace, generator: Generator, size: int, cold: Cost
) -> Iterator[Row]:
    """The new reviews fall on the items as the old ones do, and so touch most of them."""
    new = round(NEW_SHARE * size)
    refresh = runs.import_and_run(workspace, generator.batches(new, seed=1))
    yield from _run_rows(f"{new:,} more", refresh)
    share = 100 * refresh.whole.seconds / cold.seconds
    yield _bar(f"a refresh with {NEW_SHARE:.0%} new rows, in % of the whole", share, most=10)
    idle = runs.watch(["run", "--workspace", str(workspace.root)])
    yield _cost_row(f"{new:,} more", "then a run with nothing to do", idle)


def _cluster_rows(workspace: Workspace, size: int) -> Iterator[Row]:
    if find_spec("distributed") is None:
        log.warning("Dask is not installed, so it is not timed. It is the extra `dask`.")
        return
    from crowdvoice.bench.scale.cluster import prepare_seconds

    one, two = (prepare_seconds(workspace, workers) for workers in (1, 2))
    for step, seconds in (("prepare, 1 Dask worker", one), ("prepare, 2 Dask workers", two)):
        yield {"set": f"{size:,} reviews", "step": step, "seconds": seconds}
    yield _bar("prepare on two Dask workers, against one", one / two, least=1.6)


def _method_rows(generator: Generator, blitzer: pd.DataFrame) -> Iterator[Row]:
    examination = methods.Examination.of(blitzer, PEER_ROWS)
    ours, peer = examination.sentiment()
    for step, trial in (("fast", ours), ("DistilBERT SST-2", peer)):
        yield {"set": f"sentiment of {PEER_ROWS:,} blitzer reviews", "step": step, **vars(trial)}
    yield _bar("fast sentiment: times faster", peer.seconds / ours.seconds, least=100)
    yield _bar("fast sentiment: accuracy", ours.accuracy, least=peer.accuracy)
    name = f"fast against best, {COMPARED_ROWS} reviews"
    for step, share in examination.agreement(COMPARED_ROWS).items():
        yield {"set": name, "step": step, "per cent": share}

    written = next(generator.batches(PEER_ROWS, seed=2)).assign(item_id="item", domain="shop")
    item = to_frame(read_table(read_dataframe(written, ReadOptions())))
    seconds, peer_seconds = methods.digest_seconds(item, PEER_ROWS)
    for step, taken in (("balanced", seconds), ("sumy LexRank", peer_seconds)):
        yield {"set": f"digest of {PEER_ROWS:,} reviews", "step": step, "seconds": taken}
    yield _bar("digest: times faster", peer_seconds / seconds, least=20)


def _run_rows(name: str, run: Run) -> Iterator[Row]:
    for step, cost in (*run.steps.items(), ("all, start to end", run.whole)):
        yield _cost_row(name, step, cost)


def _cost_row(name: str, step: str, cost: Cost) -> Row:
    gigabytes = cost.peak_bytes / GIGABYTE
    return {"set": name, "step": step, "seconds": cost.seconds, "peak GB": gigabytes}


def _bar(step: str, measured: float, least: float = 0, most: float | None = None) -> Row:
    is_met = measured >= least if most is None else measured <= most
    bar = f"at least {least:g}" if most is None else f"at most {most:g}"
    met = "yes" if is_met else "no"
    return {"set": "bars", "step": step, "measured": measured, "bar": bar, "met": met}
