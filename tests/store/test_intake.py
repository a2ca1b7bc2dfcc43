from datetime import UTC, datetime
from unittest.mock import patch

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.files import write_json
from crowdvoice.core.parquet import read_parquet
from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.readers.drafts import Completer
from crowdvoice.store.identity.index import IdentityIndex
from crowdvoice.store.identity.matching import Receipt
from crowdvoice.store.intake import Intake
from crowdvoice.store.journal import Store

LONG = "A text long enough that two sources would not share it by chance."
MAY, JUNE = (datetime(2024, month, 1, tzinfo=UTC) for month in (5, 6))


@pytest.fixture
def store(workspace):
    return Store(workspace)


def completed(name, *batches):
    completer = Completer(name, "salt")
    return [completer.complete(pa.Table.from_pylist(rows, DRAFT_SCHEMA)) for rows in batches]


def add(store, name, *batches):
    intake = Intake(store)
    receipt = intake.stage(completed(name, *batches))
    intake.commit()
    return receipt


def quarantine(store):
    verdicts = [{"part": name, "passed": False} for name in store.parts()]
    write_json(store.workspace.checks / "batches.json", {"batches": verdicts})


def stored_ids(store):
    return [
        n for path in store.parts().values() for n in read_parquet(path)["review_id"].to_pylist()
    ]


def test_the_same_rows_again_add_no_part(store):
    rows = [{"text": "Fine"}, {"text": "Fine"}, {"review_id": "7", "text": "Dim"}]
    assert add(store, "may", rows) == Receipt(read=3, added=3)
    assert add(store, "renamed", [{**row, "helpful_votes": 2} for row in rows]).known == 3
    assert len(store.parts()) == 1


def test_a_row_exported_twice_is_stored_once_however_far_apart(store):
    row = {"review_id": "7", "text": "Dim"}
    assert add(store, "may", [row, row], [row]) == Receipt(read=3, added=1, known=2)


SITE_ID = "R3KX9QW2M4TZ7A"
EDITED = LONG.replace("sources", "sauces")
U1, LAMP = {"author": "u1"}, {"item_id": "lamp"}


@pytest.mark.parametrize(
    ("first", "second", "is_revised"),
    [
        ({}, {}, False),
        (LAMP, LAMP, False),
        (U1, U1, False),
        ({"posted_at": MAY}, {"posted_at": MAY}, False),
        ({"author": "Amazon Customer", "posted_at": MAY},) * 2 + (False,),
        ({"review_id": SITE_ID},) * 2 + (False,),
        ({"text": "Good"}, {"text": "Good value"}, False),
        ({"text": LONG, **U1}, {"text": EDITED, "author": "u2"}, False),
        ({"text": LONG, **LAMP}, {"text": LONG, "item_id": "mug"}, False),
        ({"text": LONG, "domain": "books"}, {"text": LONG, "domain": "music"}, False),
        ({"posted_at": MAY, **U1},) * 2 + (True,),
        ({"review_id": SITE_ID, **U1},) * 2 + (True,),
        ({"text": LONG}, {"text": EDITED}, True),
        ({"text": LONG, "posted_at": MAY}, {"text": f"{LONG} It broke.", "posted_at": JUNE}, True),
        ({"text": "Good", "rating": 5}, {"text": "Good", "rating": 1}, True),
        ({"text": LONG}, {"text": LONG, "posted_at": MAY}, True),
    ],
)
@pytest.mark.parametrize("name", ["may", "june"])
def test_a_taken_id_revises_only_what_is_surely_its_review(store, first, second, name, is_revised):
    earlier = {"review_id": "1", "text": "Old", **first}
    add(store, "may", [earlier])
    rows = [{"review_id": "1", "text": "New", **second}]
    receipt, given = add(store, name, rows), earlier["review_id"]
    assert stored_ids(store) == [given, given if is_revised else f"{name}:{given}"]
    assert (receipt.revised, receipt.added) == (is_revised, not is_revised)
    assert add(store, name, rows).known == 1


def test_an_edit_may_go_back_but_an_old_export_does_not_undo_it(store):
    def rated(name, rating, **more):
        return add(store, name, [{"review_id": "1", "text": LONG, "rating": rating, **more}])

    assert [rated(*each).revised for each in [("a", 5), ("b", 1), ("a", 5)]] == [0, 1, 0]
    assert [rated(*each).revised for each in [("c", 5), ("c", 1), ("c", 5)]] == [1, 1, 1]
    assert [rated("d", 2, posted_at=JUNE).revised, rated("e", 3, posted_at=MAY).known] == [1, 1]


def test_a_quarantined_review_keeps_its_id_from_another(store):
    add(store, "may", [{"review_id": "1", "text": "Old"}])
    quarantine(store)
    add(store, "june", [{"review_id": "1", "text": "New"}])
    assert stored_ids(store) == ["1", "june:1"]


def test_discarded_rows_are_neither_stored_nor_known(store):
    intake = Intake(store)
    intake.stage(completed("may", [{"text": "Fine"}]))
    intake.discard()
    assert not store.parts()
    assert intake.stage(completed("may", [{"text": "Fine"}])).added == 1


def test_a_corrected_file_brings_in_the_rows_of_a_quarantined_one(store):
    bad = [{"text": "Fine"}, {"text": ""}]
    add(store, "may", bad)
    quarantine(store)
    assert add(store, "may", bad).added == 0
    assert add(store, "may", bad[:1]).added == 1


IDS = st.lists(st.sampled_from("abcdef"), max_size=6)


@given(steps=st.lists(st.tuples(IDS, IDS), max_size=8))
@patch("crowdvoice.store.identity.index.FULL_RUN", 7)
def test_the_index_finds_what_a_scan_finds_in_the_same_order(steps):
    index, rows = IdentityIndex(), []
    for added, wanted in steps:
        sources = [str(len(rows) + n) for n in range(len(added))]
        rows += zip(added, sources, strict=True)
        index = index.including(
            pa.table({"review_id": pa.array(added, pa.string()), "source": sources}).append_column(
                "content_hash", pa.repeat("words", len(added))
            )
        )
        found = index.find(pa.chunked_array([wanted], pa.string())).to_pylist()
        assert [(row["review_id"], row["source"]) for row in found] == [
            row for row in rows if row[0] in wanted
        ]
