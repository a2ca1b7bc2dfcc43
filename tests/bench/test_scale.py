"""`bench scale` on a tiny store. The runs' costs are given, so no timing is judged."""

import pandas as pd
import pytest

from crowdvoice.bench.scale import runs, store, suite
from crowdvoice.bench.scale.runs import Cost, Run
from crowdvoice.core.errors import RunFailedError
from tests.support import make_reviews


@pytest.fixture(scope="module")
def generator():
    real = pd.concat([make_reviews(items=40, domain=name) for name in ("toys", "tools")])
    return store.Generator.from_reviews(real.assign(title="Fine"), items=50)


def test_the_store_is_seeded_distinct_and_of_very_unequal_items(generator, monkeypatch):
    monkeypatch.setattr(store, "ROWS_A_BATCH", 1000)
    rows = pd.concat(generator.batches(2500), ignore_index=True)
    assert rows[:1000].equals(next(generator.batches(1000)))
    assert rows["text"].is_unique
    assert pd.concat([rows, *generator.batches(100, seed=1)])["review_id"].is_unique
    assert rows["text"].str.split().str.len().mean() == pytest.approx(50, abs=2)
    assert (rows.groupby("item_id")["domain"].nunique() == 1).all()
    sizes = rows["item_id"].value_counts()
    assert sizes.max() > 30 * sizes.min()


def test_a_command_is_measured_and_a_failure_is_no_figure():
    assert runs.watch(["--help"]).peak_bytes > 0
    with pytest.raises(RunFailedError, match="`crowdvoice nonsense` failed"):
        runs.watch(["nonsense"])


def test_each_bar_is_the_ratio_of_its_runs(generator, workspace, tmp_path, monkeypatch):
    def run(workspace, reviews):
        cost = Cost(5 + sum(map(len, reviews)), 3e9)
        return Run({"prepare": cost}, cost)

    workspace.checks.mkdir(parents=True)
    workspace.prepared.mkdir()
    monkeypatch.setattr(suite, "SIZES", (20, 200))
    monkeypatch.setattr(store, "ROWS_A_BATCH", 10)
    monkeypatch.setattr(suite, "PEER_ROWS", 10)
    monkeypatch.setattr(suite, "_cluster_rows", lambda *_: ())
    monkeypatch.setattr(runs, "train_champions", lambda *_: (workspace, run(None, ())))
    monkeypatch.setattr(runs, "import_and_run", run)
    monkeypatch.setattr(runs, "watch", lambda _: Cost(1, 1))
    monkeypatch.setattr(suite.scale_peers, "minilm_seconds", lambda texts: 8 * len(texts))
    bars = pd.DataFrame(suite._pipeline_rows(generator, tmp_path)).query("set == 'bars'")
    assert list(bars["measured"]) == pytest.approx([160 / 15, 1600 / 195, 700 / 195, 13, 3])
    assert list(bars["met"]) == ["yes", "no", "yes", "no", "yes"]
