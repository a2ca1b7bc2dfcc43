"""`bench scale` on a tiny store. No timing is judged."""

import pandas as pd
import pytest

import crowdvoice
from crowdvoice.bench.scale import runs, store, suite
from crowdvoice.core.errors import RunFailedError
from tests.support import add, configure, make_reviews, run_stages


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


def test_the_store_imports_whole(generator, workspace):
    [report] = crowdvoice.import_files(next(generator.batches(200)), workspace.root)
    assert report.added == 200


@pytest.mark.slow
def test_a_cold_copy_keeps_the_champions_and_nothing_made_of_the_reviews(workspace, tmp_path):
    configure(workspace)
    add(workspace, make_reviews(items=3))
    run_stages(workspace, until="promote", capabilities=["rank"])
    copy = runs.cold_copy(workspace, tmp_path / "copy")
    assert crowdvoice.status(copy.root)["capabilities"]["rank"]["champion"]
    assert not copy.prepared.exists() and not copy.checks.exists()
    assert workspace.prepared.exists()


def test_a_bar_is_met_on_its_own_side_of_the_limit():
    floors = [suite._bar("", x, least=10) for x in (9.9, 10)]
    ceilings = [suite._bar("", x, most=4) for x in (4, 4.1)]
    assert [each["met"] for each in floors + ceilings] == ["no", "yes", "yes", "no"]
    assert (floors[0]["bar"], ceilings[0]["bar"]) == ("at least 10", "at most 4")
