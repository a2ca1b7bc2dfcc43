import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crowdvoice
from crowdvoice.api.importing import read_item_list
from crowdvoice.store.journal import Store
from crowdvoice.tasks.stages import run_stage
from tests.support import add, configure, make_comments, published, run_stages

COMMENTS = make_comments(each=20)
WORKS = pd.DataFrame(
    {"Work ID": ["007", "new"], "Singer": "someone", "Song": "guitar song", "Grade": [1, 3]}
)


def test_each_item_gets_its_count_of_marked_drafts(command):
    COMMENTS.to_csv("comments.csv", index=False)
    command("suggest comments.csv --grade 1 --count 4 --out drafts.csv")
    drafts = pd.read_csv("drafts.csv")
    assert list(drafts) == ["domain", "item_id", "grade", "comment", "generated"]
    assert set(drafts.groupby("item_id")["comment"].nunique()) == {4}
    assert (len(drafts), set(drafts["grade"]), drafts["generated"].all()) == (24, {1}, True)
    assert "generated comment" in command("suggest comments.csv")


def test_the_seed_decides_the_drafts():
    first, again, other = (crowdvoice.suggest(COMMENTS, seed=seed) for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_a_new_work_may_be_listed_apart_or_as_a_row_with_no_text():
    listed = crowdvoice.suggest(COMMENTS, items=WORKS)
    rows = WORKS.set_axis(["item_id", "singer", "song", "grade"], axis=1).assign(domain="songs")
    assert listed.equals(crowdvoice.suggest(pd.concat([COMMENTS, rows])))
    alone = crowdvoice.suggest(items=WORKS, train=COMMENTS, count=6)
    assert alone.groupby("item_id")["grade"].max().to_dict() == {"007": 1, "new": 3}
    assert alone["comment"].str.contains("The guitar is").any()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("suggest", "Nothing to draft for"),
        ("suggest reviews.csv --grade 4", "grade"),
        ("suggest reviews.csv --count 51", "50"),
        ("suggest --items bad.csv", "holds 'A'. A grade is 1, 2 or 3"),
        ("suggest --items nameless.csv", "row 2: no item"),
        ("suggest --items bad.csv --out bad.csv", "one of the files to read"),
        ("import reviews.csv --items bad.csv", "on its own"),
        ("import", "No file was given"),
    ],
)
def test_a_mistake_is_named(command, tmp_path, line, message):
    (tmp_path / "bad.csv").write_text("item_id,grade\na,A\n")
    (tmp_path / "nameless.csv").write_text("item_id,singer\na,x\n,y\n")
    assert message in command(line)


names = st.text("ab 歌,;\"'=0", min_size=1, max_size=6).map(lambda name: f"x{name}x")


@settings(max_examples=15)
@given(st.lists(st.tuples(names, names, st.integers(1, 3)), min_size=1, unique_by=lambda x: x[0]))
def test_a_list_of_items_reads_alike_in_every_format(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("items")
    works = pd.DataFrame(rows, columns=["item_id", "singer", "grade"])
    works.to_csv(folder / "a.csv", index=False, sep=";", encoding="utf-8-sig")
    works.set_axis(["作品ID", "歌手", "等级"], axis=1).to_excel(folder / "b.xlsx", index=False)
    works.to_json(folder / "c.jsonl", orient="records", lines=True)
    for path in folder.iterdir():
        assert read_item_list(path, None, None).select(list(works)).to_pylist() == works.to_dict(
            "records"
        )


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_drafts_cannot_enter_the_store(command, workspace, suffix):
    command(f"suggest reviews.csv --out drafts.{suffix}")
    assert "holds generated comments" in command(f"import drafts.{suffix} -w {workspace.root}")
    assert Store(workspace).parts() == {}


@pytest.mark.slow
def test_a_work_added_later_gets_drafts_with_no_retraining_and_enters_no_count(workspace, caplog):
    configure(workspace, suggest={"methods": ["mosaic"]})
    add(workspace, COMMENTS)
    run_stages(workspace, capabilities=["suggest"])
    before, reviews = published(workspace, "suggest"), published(workspace, "reviews")

    caplog.set_level("INFO")
    assert crowdvoice.import_items(WORKS, workspace.root, domain="songs") == 2
    regraded = pd.DataFrame({"item_id": ["007"], "grade": 2, "name": "<b>Take two</b>"})
    assert crowdvoice.import_items(regraded, workspace.root, domain="songs") == 1
    for stage in ("collect", "check", "prepare", "snapshot"):
        run_stage(workspace, stage, None)
    run_stage(workspace, "score", "suggest")
    run_stage(workspace, "publish", None)

    assert "stays: too little is new" in caplog.text and "scored 2 of 8 items" in caplog.text
    after = published(workspace, "suggest")
    assert after[6:].reset_index(drop=True).equals(before)
    assert list(after["grade"][:6]) == [2, 2, 2, 3, 3, 3]
    assert list(published(workspace, "items")["song"][:2]) == ["guitar song"] * 2
    assert published(workspace, "reviews").equals(reviews)
    overview = workspace.report.read_text()
    assert overview.count("generated for grade") == 6 and "<b>Take two" not in overview
    searched = "".join(each.read_text() for each in (workspace.report.parent / "data").iterdir())
    assert not any(json.dumps(draft) in searched for draft in after["comment"])
    champion = crowdvoice.suggest(items=WORKS[1:], workspace=workspace.root, domain="songs")
    assert list(champion["comment"]) == list(after["comment"][3:6])


def test_describing_works_that_have_comments_retrains(workspace, caplog):
    configure(workspace)
    add(workspace, COMMENTS.drop(columns="grade"))
    run_stages(workspace, until="snapshot")
    caplog.set_level("INFO")
    crowdvoice.import_items(COMMENTS[["domain", "item_id", "grade"]], workspace.root)
    run_stages(workspace, until="snapshot")
    assert "6 items were described anew" in caplog.text
