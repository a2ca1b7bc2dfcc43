import pandas as pd
import pytest

import crowdvoice
from crowdvoice import RunFailedError, UserError
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks import train
from crowdvoice.tasks.maintenance import forget as forgetting
from crowdvoice.tasks.stages import run_stage
from crowdvoice.tasks.storage.registry import Registry
from tests.crawlers.loopback import stored_rows
from tests.support import (
    add,
    configure,
    contents,
    holders_of,
    make_reviews,
    published,
    run_digest,
    run_stages,
)

SECRET = "Quillmouth"
REVIEW = {
    "review_id": "17",
    "domain": "gadgets",
    "item_id": "item0",
    "author": "Zoë Q",
    "text": f"My flat in {SECRET} was flooded. The battery in {SECRET} was awful.",
    "rating": 1,
    "date": "2023-01-01",
}


@pytest.fixture
def shop(tmp_path):
    workspace = Workspace(crowdvoice.init(tmp_path / "shop"))
    configure(workspace, digest={"methods": ["lead"]}, embed={"min_count": 1})
    add(workspace, pd.concat([make_reviews(), pd.DataFrame([REVIEW])]))
    return workspace


def test_no_partition_that_is_kept_holds_the_text(shop, monkeypatch):
    monkeypatch.setattr("crowdvoice.tasks.publishing.partitions.ROWS_A_PARTITION", 50)
    add(shop, make_reviews(items=1, seed=1))
    run_stages(shop, capabilities=["opinions"])
    assert holders_of(SECRET, shop.insights) == ["reviews.parquet/00001.parquet"]
    crowdvoice.forget(shop.root, review=REVIEW["review_id"])
    run_stages(shop, capabilities=["opinions"])
    assert holders_of(SECRET, shop.insights) + holders_of(SECRET, shop.report.parent) == []


def test_the_text_goes_from_the_store_at_once_and_from_all_else_with_the_next_run(shop):
    run_stages(shop)
    assert "data/insights/digest.parquet" in holders_of(SECRET, shop.root)
    done = crowdvoice.forget(shop.root, review="17")
    listed = done.still_held[0].split(":")[0].split(", ")
    assert done.rows == 1
    assert {"/".join(path.split("/")[:2]) for path in holders_of(SECRET, shop.root)} <= set(listed)
    assert "data/snapshot" not in listed

    run_stages(shop)
    assert holders_of(SECRET, shop.root) + holders_of(SECRET.lower(), shop.root) == []
    assert len(published(shop, "reviews")) == 48
    again = crowdvoice.forget(shop.root, review="17")
    assert (again.rows, again.still_held[0].split(":")[0]) == (0, "DVC's cache")


def test_a_capability_that_then_fails_keeps_no_model_or_score_from_before(shop, monkeypatch):
    configure(shop, digest={"methods": ["lead"]})
    run_digest(shop)
    configure(shop, digest={"methods": ["lexrank"]})
    run_digest(shop)
    crowdvoice.rollback("digest", shop.root)
    assert crowdvoice.forget(shop.root, author="Zoë Q").released == ["digest"]
    with pytest.raises(UserError, match="now forgotten"):
        crowdvoice.rollback("digest", shop.root)

    monkeypatch.setattr(train, "_train", lambda job: 1 / 0)
    with pytest.raises(RunFailedError, match="digest"):
        run_digest(shop)
    assert Registry(shop, "digest").champion() is None
    assert not list(shop.registry("digest").glob("models/*"))
    assert holders_of(SECRET, shop.root) == []


@pytest.mark.parametrize(
    ("changes", "is_kept_out"),
    [
        ({}, True),
        ({"text": "Edited since.", "date": "2023-02-01"}, True),
        ({"review_id": "another id", "item_id": "another edition"}, True),
        ({"author": "Someone else", "text": "Row 17 of another export."}, False),
        ({"review_id": "18", "text": "Another review by the same author."}, False),
    ],
)
def test_a_forgotten_review_is_not_collected_again(shop, changes, is_kept_out):
    crowdvoice.forget(shop.root, review="17")
    [report] = add(shop, [REVIEW | changes])
    assert (report.forgotten, report.added) == (is_kept_out, not is_kept_out)


def test_a_review_whose_id_clashed_goes_alone(shop):
    other = REVIEW | {"source": "other", "author": "Someone else", "text": "Quite another matter."}
    add(shop, [other])
    assert crowdvoice.forget(shop.root, review="other:17").rows == 1
    assert [row["text"] for row in stored_rows(shop) if "17" in row["review_id"]] == [
        REVIEW["text"]
    ]
    assert add(shop, [other])[0].forgotten == 1


def test_an_author_is_known_however_the_name_was_saved_and_leaves_no_trace(shop, tmp_path):
    export = tmp_path / "export.jsonl"
    export.write_text('{"text": "Fine."}\n{"author": "Zo\\u00eb Q", "text": "cut sho\n', "utf-8")
    tabbed = tmp_path / "export.tsv"
    lines = ["text\tauthor", *["Fine.\tAl"] * 20, "cut sho\tZoë Q\tx\ty", "Zoë Q's\tAl\tx\ty"]
    tabbed.write_text("\n".join(lines), "utf-8")
    crowdvoice.import_files([export, tabbed], shop.root)
    later = pd.DataFrame([REVIEW | {"review_id": "99", "text": "Later words."}])
    crowdvoice.import_files(later, out=tmp_path / "table.parquet", rating_max=5)
    crowdvoice.import_files(tmp_path / "table.parquet", shop.root)
    assert len(holders_of("cut sho", shop.root)) == 2

    assert crowdvoice.forget(shop.root, author=" Zoe\u0308 Q").rows == 2
    assert (holders_of("cut sho", shop.root), len(holders_of("Q's", shop.root))) == ([], 1)
    crowdvoice.import_files([export, tabbed], shop.root)
    assert holders_of("cut sho", shop.root) == []
    assert add(shop, later.assign(review_id="100", text="Newer still."))[0].forgotten == 1


@pytest.mark.parametrize(
    "name", ["Amazon Customer", " anonymous", "A Google user", "Flipkart Customer", "匿名用户"]
)
def test_a_placeholder_is_nobodys_name(shop, name):
    add(shop, make_reviews(seed=1).assign(author=name))
    with pytest.raises(UserError, match="placeholder that many people share"):
        crowdvoice.forget(shop.root, author=name)
    assert len(stored_rows(shop)) == 97


@pytest.mark.parametrize("items", [1, 8])
def test_a_name_that_signs_too_much_must_be_confirmed_by_its_id(shop, items):
    add(shop, make_reviews(items=items, each=24 // items, seed=1).assign(author="Kundi"))
    with pytest.raises(UserError, match=r"may be a placeholder.*--author [0-9a-f]{20}") as refusal:
        crowdvoice.forget(shop.root, author="Kundi")
    assert crowdvoice.forget(shop.root, author=str(refusal.value)[-21:-1]).rows == 24


def test_a_dry_run_lists_the_rows_and_changes_nothing(shop):
    before = contents(shop.journal)
    planned = crowdvoice.forget(shop.root, author="Zoë Q", dry_run=True)
    assert [row["review_id"] for row in planned.reviews] == ["17"]
    assert contents(shop.journal) == before
    assert add(shop, [REVIEW | {"review_id": "18", "text": "More."}])[0].added == 1


def test_row_17_of_another_export_with_no_authors_is_neither_forgotten_nor_kept_out(shop):
    first, second, third = (
        REVIEW | {"review_id": "5", "author": None, "text": f"{word} " * 12}
        for word in ("First", "Second", "Third")
    )
    add(shop, [first]), add(shop, [second])
    assert crowdvoice.forget(shop.root, review="5").rows == 1
    assert [add(shop, [each])[0].forgotten for each in (first, second, third)] == [1, 0, 0]


def test_going_back_to_a_commit_with_no_tombstones_lets_nothing_in(shop):
    crowdvoice.forget(shop.root, review="17")
    stored = shop.tombstones.read_text()
    shop.tombstones.unlink()
    assert add(shop, [REVIEW])[0].forgotten == 1
    run_stages(shop, until="collect")
    assert shop.tombstones.read_text() == stored


def test_neither_old_candidates_nor_a_capability_out_of_the_graph_keep_the_text(shop):
    run_stages(shop, capabilities=["digest", "rank"])
    shop.graph.write_text(shop.graph.read_text().replace("      digest: {needs", "      # {needs"))
    crowdvoice.forget(shop.root, review="17")
    assert not (shop.scores("digest").exists() or shop.registry("digest").exists())
    run_stages(shop, until="snapshot")
    run_stage(shop, "promote", "rank")
    assert Registry(shop, "rank").champion() is None


def test_the_next_run_finishes_a_forget_that_was_killed(shop, monkeypatch):
    run_stages(shop, until="snapshot")
    monkeypatch.setattr(forgetting, "erase", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        crowdvoice.forget(shop.root, review="17")
    run_stages(shop, until="snapshot")
    assert holders_of(SECRET, shop.root) == []


def test_forgetting_the_last_review_takes_the_results_with_it(tmp_path):
    workspace = Workspace(crowdvoice.init(tmp_path / "one"))
    configure(workspace, digest={"methods": ["lead"]})
    add(workspace, [REVIEW])
    run_digest(workspace)
    assert holders_of(SECRET, workspace.insights)
    crowdvoice.forget(workspace.root, review="17")
    assert holders_of(SECRET, workspace.root) == []
