"""Whole exports, one after another: the store ends with each review once."""

import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crowdvoice
from crowdvoice.core.workspace import Workspace
from crowdvoice.readers import limits
from tests.crawlers.loopback import stored_rows
from tests.support import ENGLISH


def written(count, seed):
    """Every other one is a word or two that many people write."""
    draw = random.Random(seed)

    def long():
        words = [*ENGLISH["subjects"], *ENGLISH["opinions"], *map(str, range(300))]
        return " ".join(draw.choices(words, k=16))

    texts = [draw.choice(["Good", "Good", "Too slow"]) if n % 2 else long() for n in range(count)]
    ratings = draw.choices([1, 5], k=count)
    return pd.DataFrame({"product": "Kettle", "rating": ratings, "text": texts})


def numbered(rows):
    return rows.assign(id=range(1, len(rows) + 1))


def load(workspace, rows, name="reviews"):
    path = workspace.root / f"{name}.csv"
    path.write_text(rows if isinstance(rows, str) else rows.to_csv(index=False))
    [report] = crowdvoice.import_files(path, workspace.root)
    return report


def standing(workspace):
    latest = {row["review_id"]: row for row in stored_rows(workspace)}
    return Counter((row["text"], row["rating"]) for row in latest.values())


def each_once(*frames):
    return Counter(pd.concat(frames)[["text", "rating"]].itertuples(index=False, name=None))


SHAPES = {
    "bare": lambda rows: rows,
    "numbered": numbered,
    "placeholder": lambda rows: numbered(rows).assign(author="Amazon Customer", date="2024-05-01"),
    "unlisted placeholder": lambda rows: numbered(rows).assign(author="Kundi", date="2024-05-01"),
    "padded ids": lambda rows: rows.assign(
        id=[f"REV{n:09}" for n in range(len(rows))], date="2024-05-01"
    ),
    "long ids": lambda rows: rows.assign(
        id=range(20240501101, 20240501101 + len(rows)), date="2024-05-01"
    ),
    "no item": lambda rows: numbered(rows).drop(columns="product"),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("names", ["aaaaa", "abcde"])
def test_exports_of_different_reviews_all_stay(workspace, monkeypatch, shape, names):
    monkeypatch.setattr(limits, "BATCH_BYTES", 1000)
    exports = [written(40, seed) for seed in range(5)]
    for _ in range(2):
        for name, rows in zip(names, exports, strict=True):
            report = load(workspace, SHAPES[shape](rows), name)
        assert standing(workspace) == each_once(*exports)
    assert (report.known, len(stored_rows(workspace))) == (40, 200)


@pytest.mark.parametrize("shape", SHAPES)
def test_an_export_that_grows_at_the_top_adds_only_what_is_new(workspace, monkeypatch, shape):
    monkeypatch.setattr(limits, "BATCH_BYTES", 1000)
    rows = written(60, 0)
    added = [load(workspace, SHAPES[shape](rows[-n:]), f"to-{n}").added for n in (30, 40, 60)]
    assert (added, standing(workspace)) == ([30, 10, 20], each_once(rows))


@settings(max_examples=12)
@given(st.sampled_from(list(SHAPES)), st.lists(st.integers(0, 24), min_size=2, max_size=4))
def test_no_run_of_exports_loses_or_doubles_a_long_review(shape, starts):
    rows = written(40, 1)[::2]
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        workspace.params.touch(), workspace.graph.touch()
        windows = [rows[start // 2 : start // 2 + 8] for start in starts]
        for window in windows:
            load(workspace, SHAPES[shape](window))
        assert standing(workspace) == each_once(pd.concat(windows).drop_duplicates())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            {"text": "I would recommend this product"},
            {"text": "I would not recommend this product"},
        ),
        ({"text": "Good", "date": "2024-03-14"}, {"text": "Good", "date": "2024-03-25"}),
        ({"text": "Great customer service"}, {"text": "They promise great customer service. No."}),
    ],
)
def test_two_first_rows_that_are_only_alike_both_stay(workspace, first, second):
    for rating, row in ((5, first), (1, second)):
        report = load(
            workspace, pd.DataFrame([{"id": 1, "product": "Kettle", "rating": rating, **row}])
        )
    assert report.added == 1


def test_a_sites_filler_for_no_comment_matches_nothing(workspace):
    filler = pd.DataFrame({"text": ["The customer did not leave a comment with this rating."] * 5})
    exports = [
        pd.concat([written(20, n)[::2], filler.assign(product="Kettle", rating=n)]) for n in (1, 5)
    ]
    assert [load(workspace, rows, f"{n}").added for n, rows in enumerate(exports * 2)] == [
        15,
        15,
        0,
        0,
    ]


def test_a_few_common_words_do_not_make_two_exports_overlap(workspace):
    for texts in (["Good", "Love it", "Too slow"], ["Good", "Meh", "Crashes"]):
        assert (
            load(workspace, pd.DataFrame({"product": "Kettle", "rating": 5, "text": texts})).added
            == 3
        )


def test_short_reviews_are_known_only_where_two_exports_overlap(workspace):
    rows = written(200, 0)
    load(workspace, rows[:104]), load(workspace, rows[96:], "later")
    lost = each_once(rows) - standing(workspace)
    assert (lost.total() <= 5, standing(workspace) - each_once(rows)) == (True, Counter())


def test_different_people_who_write_the_same_few_words_all_stay(workspace):
    said = pd.DataFrame({"product": "Kettle", "rating": 5, "text": ["Good", "Fine", "Hot"]})
    for names in ("abc", "def"):
        assert load(workspace, said.assign(author=[f"user {x}" for x in names])).added == 3
    assert load(workspace, said.assign(author=["user f", "user e", "user g"])).added == 2


@pytest.mark.parametrize("shape", [SHAPES["bare"], numbered])
def test_a_file_with_its_dates_and_ratings_mended_revises_its_rows(workspace, shape):
    rows = shape(written(12, 0)).assign(date="2024-05-01")
    load(
        workspace,
        rows.assign(
            date=["soon"] * 4 + [*rows["date"][4:]], rating=["?"] * 2 + [*rows["rating"][2:]]
        ),
    )
    report = load(workspace, rows, "mended")
    assert (report.added, report.revised, standing(workspace)) == (0, 4, each_once(rows))


@pytest.mark.parametrize("end", ["I love", "I love it,\nbut"])
def test_an_upload_that_stalled_inside_quotes_leaves_no_fragment(workspace, end):
    rows = written(8, 0)
    rows.loc[7, "text"] = "I love it,\nbut it leaks"
    whole = rows.to_csv(index=False)
    assert load(workspace, whole[: whole.index(end) + len(end)]).rejected == {
        "unbalanced quotes": 1
    }
    load(workspace, whole)
    assert standing(workspace) == each_once(rows)


@pytest.mark.parametrize("has_ids", [False, True])
@pytest.mark.parametrize("was_stored", [False, True])
@pytest.mark.parametrize(("row", "kept"), [(0, 30), (4, 25), (4, 45)])
def test_a_text_that_a_stalled_upload_cut_gives_way_to_the_whole(
    workspace, has_ids, was_stored, row, kept
):
    rows = written(8, 0)
    whole = (numbered(rows)[["id", *rows]] if has_ids else rows).to_csv(index=False)
    cut = whole[: whole.index(rows["text"][row]) + kept]
    for content in (*[whole] * was_stored, cut, whole):
        load(workspace, content)
    assert standing(workspace) == each_once(rows)
