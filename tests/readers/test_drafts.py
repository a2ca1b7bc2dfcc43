from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.readers.authors import COMMON_PLACEHOLDERS
from crowdvoice.readers.drafts import Completer


def complete(*batches, name="file", salt="salt"):
    completer = Completer(name, salt)
    tables = [completer.complete(pa.Table.from_pylist(rows, DRAFT_SCHEMA)) for rows in batches]
    return pa.concat_tables(tables).to_pylist()


@pytest.mark.parametrize(
    ("draft", "label", "grade"),
    [
        ({"rating": 4, "rating_max": 5}, 1, 3),
        ({"rating": 7, "rating_max": 10}, 1, 3),
        ({"rating": 3, "rating_max": 5}, None, 2),
        ({"rating": 4, "rating_max": 10}, 0, 1),
        ({"rating": 9, "rating_max": 5}, None, None),
        ({"rating": 3, "rating_max": 5, "recommended": False}, 0, 2),
        ({"rating": 5, "rating_max": 5, "recommended": False}, None, 3),
        ({"rating": 5, "rating_max": 5, "label": 0, "grade": 1}, 0, 1),
    ],
)
def test_labels_and_grades(draft, label, grade):
    [row] = complete([{"text": "Fine", **draft}])
    assert (row["label"], row["grade"]) == (label, grade)


def test_defaults_and_placeholder_dates():
    zero = datetime(1970, 1, 1, 8, tzinfo=UTC)
    bare, named = complete([{"text": "Fine", "posted_at": zero}, {"item_name": "Lamp"}])
    assert (bare["source"], bare["domain"], bare["item_id"]) == ("file", "default", "file")
    assert bare["posted_at"] is None
    assert named["item_id"] == "Lamp"


def test_ids_and_pseudonyms_never_change_between_releases():
    [row] = complete([{"text": "Fine", "author": "u1"}])
    assert (row["review_id"], row["author_id"]) == ("9cff51f7a30bb3b4bd37", "3deef9be1eb55e6be481")


def test_a_made_id_cannot_confirm_a_guessed_name():
    ids = {complete([{"text": "Fine", "author": name}])[0]["review_id"] for name in ("u1", None)}
    assert len(ids) == 1


@pytest.mark.parametrize(
    "name",
    [*COMMON_PLACEHOLDERS[::3], "Ein Google-Nutzer", "Amazon カスタマー", "j***n", "deleted user"],
)
def test_a_placeholder_is_no_author(name):
    assert complete([{"text": "Fine", "author": name}])[0]["author_id"] is None


@pytest.mark.parametrize("name", ["Anna", "A. User-Smith", "Amazon Annie", "Nan", "李明", "😀"])
def test_a_name_is_one(name):
    assert complete([{"text": "Fine", "author": name}])[0]["author_id"]


DRAFTS = st.lists(
    st.fixed_dictionaries(
        {"text": st.text("ab", max_size=2), "author": st.sampled_from([None, "u1", "u2"])}
    ),
    max_size=8,
)


@pytest.mark.slow
@given(DRAFTS, st.integers(0, 8))
def test_ids_depend_on_no_order_batch_name_votes_or_salt(drafts, cut):
    ids = [row["review_id"] for row in complete(drafts)]
    changed = [{**draft, "helpful_votes": 3} for draft in reversed(drafts)]
    again = complete(changed[:cut], changed[cut:], name="other", salt="other")
    assert len(set(ids)) == len(drafts)
    assert {row["review_id"] for row in again} == set(ids)


def test_an_author_has_one_pseudonym_for_each_salt():
    drafts = [{"author": "u1"}, {"author": "u2"}, {"author": "u1"}, {"author": None}]
    first, second, third, nobody = (row["author_id"] for row in complete(drafts))
    assert first == third != second
    assert nobody is None
    assert complete(drafts, salt="other")[0]["author_id"] != first
