"""Which column becomes which field, and what is asked when a file leaves it open."""

import json

import pandas as pd
import pytest

import crowdvoice
from crowdvoice import UserError


def read(options=None, **columns):
    rows = len(next(iter(columns.values())))
    texts = {"text": [f"Review {n}" for n in range(rows)]}
    return crowdvoice.read(pd.DataFrame(texts | columns), **options or {})


def values(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(
    ("columns", "flag", "options"),
    [
        ({"date": ["01/02/2024"]}, "--date-order", {"date_order": "day"}),
        ({"date": ["13/02/2024", "02/13/2024"]}, "--date-order", {"date_order": "day"}),
        ({"rating": [3, 7]}, "--rating-max", {"rating_max": 10}),
        ({"rating": [0, 1]}, "--rating-max", {"rating_max": 1}),
        ({"body": ["Other words"]}, "--map text=", {"mapping": {"text": "BODY"}}),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(columns, flag, options):
    with pytest.raises(UserError, match=flag):
        read(**columns)
    assert len(read(options, **columns)) == len(next(iter(columns.values())))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mapping": {"text": "txet"}}, "no column 'txet'. Did you mean 'text'"),
        ({"mapping": {"ratng": "shop"}}, "Did you mean 'rating'"),
        ({"mapping": {"rating": "shop"}}, "'shop' holds 'north'"),
        ({"mapping": {"review_id": "shop"}}, "different reviews the same id"),
        ({"mapping": {"text": ""}}, "names no column"),
        ({"rating_max": 0}, "above 0"),
        ({"date_order": "year"}, "day or month"),
        ({"encoding": "klingon"}, "not a known encoding"),
        ({"domain": " "}, "--domain is empty"),
    ],
)
def test_a_mistaken_flag_is_explained(options, message):
    with pytest.raises(UserError, match=message):
        read(options, shop=["north", "north"])


def test_one_late_row_settles_the_date_order_for_all(small_batches):
    reviews = read(date=["01/02/2024"] * 4 + ["13/02/2024"])
    assert set(reviews["posted_at"].dt.month) == {2}


def test_an_id_that_repeats_is_not_the_reviews(caplog):
    reviews = read(id=["B1", "B1"])
    assert "B1" not in set(reviews["review_id"])
    assert json.loads(reviews["extra"][0]) == {"id": "B1"}
    assert "not taken for review_id" in caplog.text


def test_a_verified_buyer_is_a_flag_and_not_a_person():
    reviews = read(**{"Verified Buyer": ["Yes", "No"]})
    assert values(reviews["verified"]) == [True, False]
    assert values(reviews["author_id"]) == [None, None]


def test_names_are_stored_nowhere():
    names = ["reviewerName", "Name of reviewer", "e-mail", "First name", "Guest", "昵称"]
    reviews = read(user=[{"name": "secret"}], colour=["red"], **dict.fromkeys(names, ("secret",)))
    assert "secret" not in reviews.to_csv()
    assert json.loads(reviews["extra"][0]) == {"colour": "red"}


@pytest.mark.parametrize(
    ("cells", "labels", "grades"),
    [
        (["Positive", "negative"], [1, 0], [None, None]),
        (["好评", "中评", "差评"], [1, None, 0], [3, 2, 1]),
        ([1, 0], [1, 0], [None, None]),
        ([1, 0, -1], [1, None, 0], [3, 2, 1]),
        ([0, 1, 2], [None] * 3, [None] * 3),
    ],
)
def test_labels_and_three_classes(cells, labels, grades):
    reviews = read(sentiment=cells)
    assert (values(reviews["label"]), values(reviews["grade"])) == (labels, grades)


def test_a_value_that_does_not_parse_stays_in_extra(caplog):
    reviews = read(rating=["4", "N/A", "superb", "2"])
    assert values(reviews["rating"]) == [4, None, None, 2]
    assert values(reviews["extra"]) == [None, None, '{"rating": "superb"}', None]
    assert "'superb' in row 3" in caplog.text


def test_ratings_off_a_known_scale_are_kept_for_the_checks(caplog):
    reviews = read({"rating_max": 5}, rating=[4, 50])
    assert (values(reviews["rating"]), values(reviews["grade"])) == ([4, 50], [3, None])
    assert "off their scale: 1" in caplog.text


def test_a_scale_that_changes_is_reported(caplog):
    assert values(read(rating=["4/5", "4/10"])["label"]) == [1, 0]
    assert "1 out of 5, 1 out of 10" in caplog.text
    read({"rating_max": 10}, rating=[1, 3, 4, 5] * 4 + [3, 8, 9, 10] * 4)
    assert "may change midway: the first 17" in caplog.text


def test_a_steady_scale_is_not_reported(caplog):
    assert set(read(**{"Score (1-10)": [1, 4, 8, 10] * 20})["rating_max"]) == {10}
    assert set(read(**{"Rating 2023/24": [1, 3, 4, 5] * 20})["rating_max"]) == {5}
    assert not caplog.text


def test_flags_overrule_columns_which_stay_in_extra():
    row = read({"domain": "home", "item": "k1"}, category=["tools"], sku=["9"]).iloc[0]
    assert (row["domain"], row["item_id"]) == ("home", "k1")
    assert json.loads(row["extra"]) == {"category": "tools", "sku": "9"}
