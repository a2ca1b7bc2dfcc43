import pytest

from crowdvoice.core.preparation import split_of
from tests.support import make_reviews, prepared


def test_only_the_same_item_author_day_and_text_make_a_duplicate():
    base = {"item_id": "a", "author": "x", "date": "2024-01-01T08:00", "text": "Love it"}
    changes = {
        "later": {"date": "2024-01-01T20:00", "text": "love it!"},
        "first": {},
        "other author": {"author": "y"},
        "other day": {"date": "2024-01-02T08:00"},
        "other item": {"item_id": "b"},
    }
    rows = prepared([{"review_id": name, **base, **change} for name, change in changes.items()])
    assert rows.set_index("review_id")["duplicate_of"].dropna().to_dict() == {"later": "first"}


@pytest.mark.parametrize("author", [None, "Amazon Customer"])
def test_with_no_author_only_a_long_text_is_a_duplicate(author):
    long = "The lid came off in the second week, and the shop would not take it back."
    said = [("Good", 5), ("Good", 5), ("good 👎", 2), (long, 1), (long, 1)]
    base = {"item_id": "a", "author": author, "date": "2024-01-01"}
    rows = prepared([{**base, "text": text, "rating": rating} for text, rating in said])
    assert list(rows["duplicate_of"].notna()) == [False, False, False, False, True]


def test_a_review_with_only_a_title_is_kept_with_its_rating():
    rows = prepared(
        {"title": ["Broke at once", "Fine", None], "text": [" ", "Ok", ""], "rating": 1}
    )
    assert rows[["text", "rating"]].to_numpy().tolist() == [["Broke at once", 1], ["Ok", 1]]


def test_no_row_changes_side_and_copies_stay_together():
    rows = prepared(make_reviews(items=40))
    copies = rows.assign(item_id="elsewhere", review_id=rows["review_id"] + "-copy")
    sides = split_of(rows, "review")
    assert set(sides) == {"train", "validation", "test"}
    assert split_of(copies, "review").equals(sides)
    assert split_of(rows[::3], "review").equals(sides[::3])
    assert (split_of(rows, "item").groupby(rows["item_id"]).nunique() == 1).all()


def test_a_given_language_holds_only_if_it_names_one():
    given = ["eng", "English", "US", "und", "de-AT", "zho"]
    rows = prepared({"text": "The battery of this lamp is very good", "language": given})
    assert list(rows["language"]) == ["en", "en", "en", "en", "de", "zh"]
