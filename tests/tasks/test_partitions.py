"""publish, once a store is too large for one partition."""

import json
import os
import shutil

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

from crowdvoice import RunFailedError
from crowdvoice.core.files import read_json
from crowdvoice.core.partitions import partitions_of
from crowdvoice.report import shards
from crowdvoice.report.published import Published
from crowdvoice.tasks import score
from crowdvoice.tasks.publishing import partitions
from crowdvoice.tasks.snapshot import REFRESH_VARIABLE
from crowdvoice.tasks.stages import run_stage
from crowdvoice.tasks.storage import prepared
from tests.support import add, contents, make_reviews, published, refresh

BY_REVIEW = ("reviews", "opinions", "themes", "sentiment", "headline")


@pytest.fixture
def large(served, monkeypatch):
    """It has 48 reviews in its first partition, and 8 in its second."""
    monkeypatch.setenv(REFRESH_VARIABLE, "1")
    monkeypatch.setattr(partitions, "ROWS_A_PARTITION", 50)
    monkeypatch.setattr(shards, "ROWS_A_SHARD", 20)
    add(served, make_reviews(each=1, seed=1))
    refresh(served)
    return served


def inodes(workspace):
    files = [*workspace.insights.glob("*/*"), *workspace.report.parent.glob("data/[0-9]*")]
    return {f"{path.parent.name}/{path.name}": path.stat().st_ino for path in files}


def test_a_refresh_writes_the_last_partition_and_its_shards_and_equals_a_whole_publish(
    large, monkeypatch
):
    before, read, taken = inodes(large), prepared.Prepared.read, []
    # While it has another name, no old file can pass its number on to a new one.
    shutil.copytree(large.root / "data", large.root / "held", copy_function=os.link)
    add(large, make_reviews(items=2, each=1, seed=2))
    refresh(large, publishes=False)
    monkeypatch.setattr(prepared.Prepared, "read", lambda *x: taken.append(len(x[1])) or read(*x))
    run_stage(large, "publish")
    assert taken == [8, 2]
    kept = {name for name, inode in inodes(large).items() if before.get(name) == inode}
    first = {f"{name}.parquet/00001.parquet" for name in BY_REVIEW}
    assert kept == first | {"data/0.js", "data/1.js", "data/2.js"}

    refreshed = contents(large.insights, large.report.parent)
    shutil.rmtree(large.insights)
    shutil.rmtree(large.report.parent)
    run_stage(large, "publish")
    assert contents(large.insights, large.report.parent) == refreshed


def test_the_documented_paths_open_and_a_revision_or_a_copy_reaches_an_old_partition(large):
    first = make_reviews()[:2]
    earlier = first[1:].assign(review_id="a copy")
    add(large, pd.concat([first[:1].assign(text="The battery broke at once."), earlier]))
    refresh(large)
    path = large.insights / "reviews.parquet"
    reviews = pd.read_parquet(path).set_index("review_id")
    assert len(partitions_of(path)) == 2
    assert reviews.index.is_unique and len(reviews) == 57
    assert reviews.loc[first["review_id"].iloc[0], "text"] == "The battery broke at once."
    assert reviews["duplicate_of"].dropna().to_dict() == {first["review_id"].iloc[1]: "a copy"}
    manifest = read_json(large.insights / "manifest.json")
    for name in BY_REVIEW:
        table = pq.read_table(path := large.insights / f"{name}.parquet")
        assert duckdb.sql(f"SELECT count(*) FROM '{path}'").fetchall() == [(len(table),)]
        made_from = json.loads(table.schema.metadata[b"crowdvoice.provenance"])
        assert made_from["data"] == manifest["data"]["hash"]
    assert sorted(published(large, "headline")["review_id"]) == sorted(reviews.index)
    shown = "".join(x.read_text() for x in large.report.parent.glob("data/[0-9]*.js"))
    assert "The battery broke at once." in shown
    assert f'"{first["review_id"].iloc[1]}"' not in shown


def test_stale_scores_stay_with_their_reviews_when_parts_are_packed(large, monkeypatch):
    add(large, make_reviews(items=1, each=1, seed=2))
    refresh(large)
    monkeypatch.setattr(prepared, "MIN_PARTS", 4)
    monkeypatch.setattr(prepared, "ROWS_A_PIECE", 48)
    monkeypatch.setattr(prepared, "hash_fraction", lambda stamp: 0)
    monkeypatch.setattr(score, "score_reviews", lambda *arguments: 1 / 0)
    add(large, make_reviews(items=2, each=1, seed=3))
    with pytest.raises(RunFailedError, match="ZeroDivisionError"):
        refresh(large)
    assert len(list(prepared.Prepared(large).parts.iterdir())) == 2
    tables = Published(large.insights, {})
    reviews = enumerate(tables.reviews(["review_id"]))
    assert [len(tables.scores("headline", at, rows[0])) for at, rows in reviews] == [48, 9]
    assert "2 still waiting for analysis" in large.report.read_text()
