import json
import re
import subprocess
import zipfile
from pathlib import Path

import fsspec
import pandas as pd
import pytest

import crowdvoice
from crowdvoice import CrowdvoiceError, UserError
from crowdvoice.config.connections import Inbox
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.connections import database_export
from crowdvoice.tasks.connections.inbox import import_inbox
from crowdvoice.tasks.stages import run_stage
from tests.servers import PASSWORD
from tests.support import (
    POINTS,
    add,
    configure,
    holders_of,
    make_complaints,
    make_reviews,
    published,
    run_stages,
)
from tests.tasks.connections.support import ask, insert
from tests.workspaces.support import shrink

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("servers")]

DOCS = Path(__file__).parents[3] / "docs" / "connections.md"
[RANKING] = re.findall(r"```sql\n(.*?)```", DOCS.read_text("utf-8"), re.DOTALL)
GONE = "A review that its writer took back \0 later."


def publish(workspace, rows=None):
    if rows is not None:
        add(workspace, rows)
    run_stages(workspace, until="prepare")
    run_stage(workspace, "publish")


@pytest.fixture
def shop(tmp_path, monkeypatch, no_pages):
    """With any more reviews, its tables become folders."""
    monkeypatch.setattr("crowdvoice.tasks.publishing.partitions.ROWS_A_PARTITION", 7)
    workspace = Workspace(crowdvoice.init(tmp_path / "workspace"))
    configure(workspace)
    rows = make_reviews(items=1)
    publish(
        workspace, pd.concat([rows, rows[:1].assign(review_id="gone", author="other", text=GONE)])
    )
    return workspace


def test_a_database_has_the_old_set_or_the_new_and_loses_what_was_forgotten(
    shop, url, monkeypatch, tmp_path
):
    def reviews():
        return len(ask(url, "SELECT * FROM mine"))

    assert [crowdvoice.export(url, shop.root).is_new for _ in range(2)] == [True, False]
    ask(url, "CREATE VIEW mine AS SELECT review_id FROM crowdvoice_reviews")
    publish(shop, make_reviews(items=1, seed=1))
    seen = []

    def stop(batch):
        # SQLite would keep a reader waiting.
        seen.extend([reviews()] if url.startswith("postgres") else [])
        raise OSError("cut off")

    with monkeypatch.context() as patch, pytest.raises(CrowdvoiceError, match="cut off"):
        patch.setattr(database_export, "_plain", stop)
        crowdvoice.export(url, shop.root)
    assert {*seen, reviews()} == {7}

    ask(url, "ALTER TABLE crowdvoice_reviews DROP COLUMN language")
    crowdvoice.forget(shop.root, review="gone")
    with pytest.raises(UserError, match="forgotten"):
        crowdvoice.export(url, shop.root)
    publish(shop)
    crowdvoice.export(url, shop.root)
    found = ask(url, "SELECT review_id, language FROM crowdvoice_reviews")
    assert sorted(found["review_id"]) == sorted(published(shop, "reviews")["review_id"])
    assert (reviews(), found["language"].count()) == (12, 12)
    assert not any(b"took back" in path.read_bytes() for path in tmp_path.glob("shop.db*"))


@pytest.mark.parametrize("kind", ["folder", "bucket"])
def test_a_folder_points_at_one_whole_set_and_loses_what_was_forgotten(
    shop, kind, request, tmp_path
):
    address = request.getfixturevalue("bucket") if kind == "bucket" else str(tmp_path / "out")
    store, root = fsspec.url_to_fs(address, use_listings_cache=False)

    def sets():
        current = json.loads(store.cat_file(f"{root}/current.json"))["tables"]["reviews"]
        paths = [f"{root}/{current}", *store.glob(f"{root}/*/reviews.parquet")]
        now, *every = (len(pd.read_parquet(path, filesystem=store)) for path in paths)
        return now, sorted(every)

    assert [crowdvoice.export(address, shop.root).is_new for _ in range(2)] == [True, False]
    store.pipe_file(f"{root}/set-of-mine.txt", b"mine")
    publish(shop, make_reviews(items=1, seed=1))
    crowdvoice.export(address, shop.root)
    assert sets() == (13, [7, 13])
    crowdvoice.forget(shop.root, review="gone")
    publish(shop)
    crowdvoice.export(address, shop.root)
    assert (sets(), store.exists(f"{root}/set-of-mine.txt")) == ((12, [12]), True)


def test_files_and_an_inbox_are_read_from_an_object_store(bucket, workspace):
    store, rows = fsspec.filesystem("s3"), make_reviews(items=2)
    rows[:6].to_csv(f"{bucket}/may/a.csv.gz", index=False)
    with store.open(f"{bucket}/b.zip", "wb") as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("b.csv", rows[6:9].to_csv(index=False))
    assert [len(crowdvoice.read(bucket + path)) for path in ("", "/may/a.csv.gz")] == [9, 6]
    with pytest.raises(UserError, match="no file"):
        crowdvoice.read(f"{bucket}/absent.csv")

    def read():
        return " ".join(import_inbox(workspace, Inbox(folder=bucket, settle_seconds=0)))

    assert (read().count("0 already known"), read()) == (2, "")
    rows.to_csv(f"{bucket}/may/a.csv.gz", index=False)
    assert "12 read, 3 added" in read()
    assert holders_of(PASSWORD, workspace.root) == []


def costliest(url):
    ranked = ask(url, RANKING)
    return [kind for name in ranked["point"] for kind, own in POINTS.items() if name in own]


def test_the_manuals_query_ranks_the_points(workspace, postgres):
    configure(workspace, themes={"methods": ["points"]})
    add(workspace, make_complaints(["ads", "price", "easy"]))
    run_stages(workspace, capabilities=["themes"])
    crowdvoice.export(postgres, workspace.root)
    assert costliest(postgres) == ["ads", "price"]


@pytest.mark.long
def test_a_run_takes_new_rows_from_postgresql_and_leaves_points_there(
    postgres, bucket, tmp_path, caplog
):
    workspace = Workspace(crowdvoice.init(tmp_path / "shop"))
    source = {"url": postgres, "query": "SELECT * FROM reviews", "cursor": "date"}
    settings = {"databases": [source], "exports": [{"url": postgres}, {"url": bucket}]}
    shrink(
        workspace, ["themes"], themes={"methods": ["points"]}, history={"commit": True}, **settings
    )
    for key, value in (("user.name", "tests"), ("user.email", "tests@example.org")):
        subprocess.run(["git", "config", key, value], cwd=workspace.root, check=True)
    insert(postgres, make_complaints(["price", "easy"]))
    crowdvoice.run(workspace.root)
    assert costliest(postgres) == ["price"]
    insert(postgres, make_complaints(["ads"], month=6))
    crowdvoice.run(workspace.root)
    assert costliest(postgres) == ["ads", "price"]
    assert fsspec.filesystem("s3").exists(f"{bucket}/current.json")
    assert (holders_of(PASSWORD, workspace.root), PASSWORD in caplog.text) == ([], False)
