"""prepare, snapshot and score as reviews keep arriving."""

import logging
import shutil
from collections import Counter
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crowdvoice
from crowdvoice.core.database import Database
from crowdvoice.core.files import read_json
from crowdvoice.core.parquet import count_rows, to_frame
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders import choice, distilling
from crowdvoice.models.encoders.pretrained import PINNED, Checkpoint
from crowdvoice.tasks import prepare, score
from crowdvoice.tasks.embed import settled_encoder
from crowdvoice.tasks.scoring import item_changes, item_pieces
from crowdvoice.tasks.scoring.by_review import Scoring
from crowdvoice.tasks.scoring.predictor import Predictor
from crowdvoice.tasks.snapshot import REFRESH_VARIABLE, read_snapshot, request_retraining
from crowdvoice.tasks.stages import must_rerun, run_stage
from crowdvoice.tasks.storage import prepared as pieces
from crowdvoice.tasks.storage.members import Members
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.scores import Scores
from tests.support import (
    CHINESE,
    add,
    configure,
    contents,
    make_opinions,
    make_reviews,
    published,
    refresh,
    run_digest,
    run_stages,
)

pytestmark = pytest.mark.usefixtures("no_pages")


def test_rows_in_are_rows_kept_plus_rows_rejected_each_with_its_reason(served):
    revised = make_reviews()[:2].assign(text=["It broke in the second week.", "Still going well."])
    add(served, pd.concat([revised, make_reviews(items=1, each=1, seed=1).assign(text=" ")]))
    run_digest(served)
    rows = crowdvoice.status(served.root)["rows"]
    assert (rows["stored"], rows["prepared"]) == (51, 48)
    assert rows["rejected"] == {"superseded": 2, "empty_text": 1}
    assert list(published(served, "reviews")["text"][:2]) == list(revised["text"])


def test_the_index_follows_revisions_and_copies_in_any_part(workspace):
    rows = make_reviews(items=1)
    arrivals = rows[:2], rows[2:5], rows[:3].assign(text=["New.", " ", "Newer."])
    for batch in (*arrivals, rows[4:5].assign(review_id="a copy")):
        add(workspace, batch)
        run_stages(workspace, until="prepare")
    ids, prepared = rows["review_id"].tolist(), Prepared(workspace)
    found = to_frame(prepared.read(index_of(workspace), ["review_id", "duplicate_of"]))
    assert list(found["review_id"]) == [ids[3], ids[4], ids[0], ids[2], "a copy"]
    assert list(found["duplicate_of"].fillna("")) == ["", "a copy", "", "", ""]
    assert len(prepared.index_files()) == 3
    rejected = pd.read_parquet(prepared.rejected_path)[["review_id", "rejected_for", "row"]]
    assert rejected.to_numpy().tolist() == [
        *([ids[at], "superseded", row] for at, row in enumerate((0, 1, 0))),
        [ids[1], "empty_text", 1],
    ]


def test_a_duplicate_is_of_its_day_in_utc_whatever_the_machines_zone(workspace, monkeypatch):
    def in_tokyo(database, query, **parameters):
        database.run("SET GLOBAL TimeZone = 'Asia/Tokyo'")
        return table(database, query, **parameters)

    table = Database.table
    monkeypatch.setattr(Database, "table", in_tokyo)
    times = ["2024-05-01T01:00Z", "2024-05-01T23:00Z", "2024-05-02T01:00Z"]
    add(workspace, make_reviews().iloc[[0] * 3].assign(review_id=list("abc"), date=times))
    run_stages(workspace, until="prepare")
    assert list(index_of(workspace)["duplicate_of"].fillna("")) == ["", "a", ""]


def test_any_rows_are_read_back_across_parts_and_row_groups(workspace, monkeypatch):
    monkeypatch.setattr(prepare, "ROWS_A_GROUP", 5)
    monkeypatch.setattr(pieces, "ROWS_A_PIECE", 17)
    batches = [make_reviews(seed=seed) for seed in range(2)]
    for batch in batches:
        add(workspace, batch)
    run_stages(workspace, until="prepare")
    wanted = index_of(workspace).sample(30, random_state=0).sort_index()
    texts = pd.concat(batches).set_index("review_id")["text"][wanted["review_id"]]
    assert Prepared(workspace).read(wanted, ["text"])["text"].to_pylist() == list(texts)


def test_a_few_new_reviews_are_scored_alone_and_move_no_snapshot(served, caplog):
    snapshot = contents(served.snapshot)
    parts = {path: path.stat().st_mtime_ns for path in Prepared(served).parts.iterdir()}
    index = contents(Prepared(served).index_path)
    add(served, make_reviews(items=2, each=1, seed=1))
    with caplog.at_level(logging.INFO, "crowdvoice"):
        run_digest(served)
    assert contents(served.snapshot) == snapshot
    assert parts == {path: path.stat().st_mtime_ns for path in parts}
    now = contents(Prepared(served).index_path)
    assert index.items() < now.items()
    assert list(map(count_rows, now.keys() - index.keys())) == [2]
    assert "scored 2 of 8 items" in caplog.messages


def test_only_the_files_that_changed_are_indexed_again_or_compared_with_the_snapshot(workspace):
    def inodes():
        return {(x.name, x.stat().st_ino) for x in Prepared(workspace).index_path.iterdir()}

    def compared():
        run_stages(workspace, until="snapshot")
        return {name: x.count_rows() for name, x in Members(workspace).differences().items()}

    small = make_reviews(items=3, each=1, seed=1)
    for batch in (make_reviews(), small):
        add(workspace, batch)
    assert compared() == {"indexed": 0, "members": 0}
    before = inodes()
    add(workspace, make_reviews(items=2, each=1, seed=2))
    assert compared() == {"indexed": 2, "members": 0}
    assert before < inodes()
    add(workspace, small[:1].assign(text="The battery broke in the second week."))
    assert compared() == {"indexed": 5, "members": 3}
    assert len(before & inodes()) == 1


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda ws: add(ws, make_reviews(items=5, each=1, seed=1)), "5 reviews are new or revised"),
        (lambda ws: add(ws, make_reviews(items=1, each=1, domain="toys")), "there is a new domain"),
        (lambda ws: add(ws, make_reviews()[:2].assign(text=["", "Fine."])), "reviews were removed"),
        (request_retraining, "retraining was asked for"),
    ],
)
def test_why_the_snapshot_moves(workspace, change, reason):
    add(workspace, make_reviews())
    run_stages(workspace, until="snapshot")
    change(workspace)
    run_stages(workspace, until="snapshot")
    assert read_json(workspace.snapshot / "snapshot.json")["reason"] == reason


def test_a_refresh_leaves_growth_to_the_next_retraining_but_not_a_new_domain(
    workspace, monkeypatch
):
    add(workspace, make_reviews())
    run_stages(workspace, until="snapshot")
    add(workspace, make_reviews(seed=1))
    monkeypatch.setenv(REFRESH_VARIABLE, "1")
    run_stages(workspace, until="snapshot")
    assert len(read_snapshot(workspace, ["domain"])) == 48
    assert must_rerun(workspace, "snapshot")
    assert not must_rerun(workspace, "snapshot", is_refresh=True)

    add(workspace, make_reviews(items=1, domain="toys"))
    run_stages(workspace, until="snapshot")
    assert len(read_snapshot(workspace, ["domain"])) == 102
    assert not must_rerun(workspace, "snapshot")


def test_a_bounded_snapshot_keeps_a_small_domain_whole(workspace):
    configure(workspace, snapshot={"max_reviews": 20})
    add(workspace, pd.concat([make_reviews(), make_reviews(items=1, domain="toys")]))
    run_stages(workspace, until="snapshot")
    counts = read_snapshot(workspace, ["domain"])["domain"].value_counts()
    assert counts.to_dict() == {"gadgets": 14, "toys": 6}


def test_a_changed_option_scores_everything_again(served):
    configure(served, digest={"words": 10})
    run_digest(served)
    assert published(served, "digest")["digest"].str.split().map(len).max() <= 10


def test_a_refresh_works_on_what_is_new_and_equals_a_cold_run_with_the_same_champions(
    served, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv(REFRESH_VARIABLE, "1")
    revised = make_reviews()[:1].assign(text="The battery broke in the second week.")
    add(served, pd.concat([revised, make_reviews(items=2, each=2, seed=1)]))
    analysed, analyse = [], prepare.analyse_reviews
    monkeypatch.setattr(prepare, "analyse_reviews", lambda x: analysed.append(len(x)) or analyse(x))
    with caplog.at_level(logging.INFO, "crowdvoice"):
        refresh(served)
    assert analysed == [5]
    scored = Counter(line for line in caplog.messages if line.startswith("scored"))
    assert scored == {"scored 5 of 52 reviews": 4, "scored 2 of 8 items": 3}

    cold = Workspace(shutil.copytree(served.root, tmp_path / "cold"))
    for folder in (cold.checks, cold.prepared, cold.scores("any").parent, cold.insights):
        shutil.rmtree(folder)
    monkeypatch.setattr(pieces, "ROWS_A_PIECE", 20)
    refresh(cold)
    for table in served.insights.glob("*.parquet"):
        pd.testing.assert_frame_equal(published(served, table.stem), published(cold, table.stem))


def test_new_reviews_rewrite_no_file_of_scores_and_read_no_old_review(served, monkeypatch):
    monkeypatch.setenv(REFRESH_VARIABLE, "1")
    before, read, taken = contents(served.scores("sentiment")), Prepared.read, []
    add(served, make_reviews(items=2, each=1, seed=1))
    run_stages(served, until="snapshot")
    monkeypatch.setattr(Prepared, "read", lambda *x: taken.append(len(x[1])) or read(*x))
    for name in ("opinions", "sentiment"):
        run_stage(served, "score", name)
    assert taken == [2, 2]
    after = contents(served.scores("sentiment"))
    [old] = (path for path in before if path.suffix == ".parquet")
    assert after[old] == before[old]
    assert list(map(count_rows, after.keys() - before.keys())) == [2]


def test_scoring_that_was_interrupted_goes_on_from_its_last_file(served, monkeypatch, caplog):
    monkeypatch.setenv(REFRESH_VARIABLE, "1")
    for seed in (1, 2):
        add(served, make_reviews(items=seed, each=1, seed=seed))
    run_stages(served, until="snapshot")
    card, compute = read_json(served.scores("opinions") / score.CARD), Scoring.compute

    def until_the_second_part(self, question):
        if len(question[0]) == 2:
            raise KeyboardInterrupt
        return compute(self, question)

    with patch.object(Scoring, "compute", until_the_second_part), pytest.raises(KeyboardInterrupt):
        run_stage(served, "score", "opinions")
    assert read_json(served.scores("opinions") / score.CARD) == card
    with caplog.at_level(logging.INFO, "crowdvoice"):
        run_stage(served, "score", "opinions")
    assert "scored 2 of 51 reviews" in caplog.messages


def test_a_large_item_is_scored_anew_only_for_growth_a_revision_or_a_retraining(
    served, monkeypatch, caplog
):
    monkeypatch.setenv(REFRESH_VARIABLE, "1")
    monkeypatch.setattr(item_changes, "SMALL_ITEM", 5)
    monkeypatch.setattr(item_changes, "GROWTH", 0.3)
    revised = make_reviews()[:1].assign(text="The battery broke in the second week.")
    arrivals = [*(make_reviews(items=1, each=1, seed=seed) for seed in (1, 2, 3)), revised]
    arrivals += make_reviews(items=1, each=1, seed=4), None
    for total, batch, anew in zip((49, 50, 51, 51, 52, 52), arrivals, (0, 1) * 3, strict=True):
        request_retraining(served) if batch is None else add(served, batch)
        run_stages(served, until="snapshot")
        with caplog.at_level(logging.INFO, "crowdvoice"):
            run_stage(served, "score", "rank")
        assert caplog.messages[-1] == f"scored {anew} of 8 items"
        ranks = scores_of(served, "rank")
        assert len(ranks) == total
        assert not CAPABILITIES["rank"].find_faults(index_of(served), ranks, None)


def test_small_parts_are_packed_and_neither_analysed_nor_scored_again(served, monkeypatch, caplog):
    monkeypatch.setenv(REFRESH_VARIABLE, "1")
    monkeypatch.setattr(pieces, "MIN_PARTS", 3)
    monkeypatch.setattr(pieces, "hash_fraction", lambda stamp: 0)
    days = [make_reviews(items=1, each=1, seed=seed) for seed in (1, 2, 3)]
    add(served, days[0])
    run_digest(served)
    for day in days[1:]:
        add(served, day)
    analysed, analyse = [], prepare.analyse_reviews
    monkeypatch.setattr(prepare, "analyse_reviews", lambda x: analysed.append(len(x)) or analyse(x))
    with caplog.at_level(logging.INFO, "crowdvoice"):
        refresh(served)
    assert analysed == [1, 1]
    assert "scored 1 of 8 items" in caplog.messages
    assert "scored 3 of 51 reviews" in caplog.messages
    assert sorted(map(count_rows, Prepared(served).parts.iterdir())) == [1, 50]
    texts = pd.concat([make_reviews(), *days]).set_index("review_id")["text"]
    assert published(served, "reviews").set_index("review_id")["text"].to_dict() == texts.to_dict()


@given(st.integers(0, 999), st.integers(0, 999))
@settings(max_examples=10)
def test_packs_keep_the_order_and_cut_up_large_parts_and_a_removal_moves_few(large, removed):
    sizes = {f"{n:04}-hash": pieces.ROWS_A_PIECE + 1 if n == large else 1 for n in range(1000)}
    files = pieces.plan_files(sizes)
    held = [each for name in sorted(files) for each in files[name]]
    assert [each.part for each in held if not each.start] == list(sizes)
    assert sum(each.rows for each in held) == sum(sizes.values())
    assert max(sum(each.rows for each in own) for own in files.values()) == pieces.ROWS_A_PIECE
    assert len(files) < 300
    del sizes[f"{removed:04}-hash"]
    assert len(pieces.plan_files(sizes).keys() - files.keys()) <= 4


def index_of(workspace):
    return pd.read_parquet(Prepared(workspace).index_path)


def scores_of(workspace, name):
    return pd.concat(map(to_frame, Scores(workspace, name).tables()), ignore_index=True)


def rows_asked(monkeypatch):
    asked, predict = [], Predictor.__call__
    monkeypatch.setattr(Predictor, "__call__", lambda *x: asked.append(x[1][0]) or predict(*x))
    return asked


def test_a_huge_item_is_ranked_in_shares_and_still_has_one_ranking(served, monkeypatch):
    monkeypatch.setenv(REFRESH_VARIABLE, "1")
    monkeypatch.setattr(item_pieces, "MOST_AT_ONCE", 40)
    add(served, make_reviews(items=1, each=150, seed=1))
    run_stages(served, until="snapshot")
    asked = rows_asked(monkeypatch)
    run_stage(served, "score", "rank")
    assert sum(map(len, asked)) == 156
    assert max(map(len, asked)) < 60
    assert not CAPABILITIES["rank"].find_faults(index_of(served), scores_of(served, "rank"), None)


def test_a_large_item_is_digested_from_a_sample_that_mostly_stays(served, monkeypatch):
    monkeypatch.setenv(REFRESH_VARIABLE, "1")
    monkeypatch.setattr("crowdvoice.models.digest.capability.MOST_REVIEWS", 40)
    samples = []
    for seed, each in ((1, 150), (2, 30)):
        add(served, make_reviews(items=1, each=each, seed=seed))
        run_stages(served, until="snapshot")
        for need in ("opinions", "themes"):
            run_stage(served, "score", need)
        asked = rows_asked(monkeypatch)
        run_stage(served, "score", "digest")
        samples.append({x for rows in asked for x in rows["review_id"].to_pylist()})
    assert all(25 < len(each) < 55 for each in samples)
    assert len(samples[0] & samples[1]) > 0.7 * len(samples[0])
    assert len(scores_of(served, "digest")) == 8


def test_a_store_that_outgrows_the_transformer_gets_a_student_and_keeps_it(
    workspace, tiny_bert, monkeypatch
):
    monkeypatch.setitem(PINNED, "en", Checkpoint.in_folder(tiny_bert))
    monkeypatch.setattr(choice, "MOST_FOR_BEST", 50)
    monkeypatch.setattr(choice, "LEAST_TO_STAY_FAST", 25)
    monkeypatch.setattr(distilling, "MIN_REVIEWS", 20)
    methods = {"methods": ["adapted"], "champion": "adapted"}
    configure(workspace, encoder="auto", training={"device": "cpu"}, sentiment=methods)
    for seed, encoder in enumerate((tiny_bert.name, f"student of {tiny_bert.name}")):
        add(workspace, make_opinions("shop", 40, seed=seed))
        run_stages(workspace, until="score", capabilities=["sentiment"])
        assert read_json(workspace.scores("sentiment") / score.CARD)["facts"]["encoders"] == [
            encoder
        ]
    # As if reviews had been removed, until the store was just under the limit again.
    monkeypatch.setattr(choice, "MOST_FOR_BEST", 81)
    run_stage(workspace, "embed")
    assert settled_encoder(workspace) == "fast"


def test_a_refreshed_workspace_publishes_what_a_fresh_one_does(served, tmp_path, monkeypatch):
    later = [make_reviews(items=3, seed=1), make_reviews(items=2, domain="shop", words=CHINESE)]
    for batch in later:
        add(served, batch)
        run_digest(served)
    fresh = Workspace(tmp_path)
    fresh.graph.write_text("stages: {}\n")
    configure(fresh)
    add(fresh, pd.concat([*later, make_reviews()]).sample(frac=1, random_state=0))
    monkeypatch.setattr(pieces, "ROWS_A_PIECE", 25)
    monkeypatch.setattr(pieces, "ROWS_A_PASS", 20)
    run_digest(fresh)
    for table in ("digest", "items", "reviews"):
        one, other = (
            published(each, table).drop(columns=["author_id", "collected_at"], errors="ignore")
            for each in (served, fresh)
        )
        pd.testing.assert_frame_equal(one, other)
