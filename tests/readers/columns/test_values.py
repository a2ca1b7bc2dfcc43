from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.readers.columns.dates import parse_date
from crowdvoice.readers.columns.values import parse_rating, parse_votes


@pytest.mark.parametrize(
    ("cell", "rating"),
    [
        ("4", (4, None)),
        ("4,5", (4.5, None)),
        ("4.5E+00", (4.5, None)),
        ("４", (4, None)),
        ("8/10", (8, 10)),
        ("4.0 out of 5 stars", (4, 5)),
        ("4,0 von 5 Sternen", (4, 5)),
        ("★★★☆☆", (3, 5)),
        ("Five stars", (5, None)),
        ("四星", (4, None)),
        ("4 - Good", (4, None)),
        ("80%", (80, 100)),
        ("4/0", None),
        ("inf", None),
        ("great", None),
    ],
)
def test_ratings(cell, rating):
    assert parse_rating(cell) == rating


@pytest.mark.parametrize(
    ("cell", "votes"),
    [
        ("1,234", 1234),
        ("3.0", 3),
        ("7/9", 7),
        ("[2, 400]", 2),
        ("One person found this helpful", 1),
        ("1.2k", None),
        ("-1", None),
    ],
)
def test_votes(cell, votes):
    assert parse_votes(cell) == votes


@given(st.text("0123456789 /.,:-+%eo星★[]²", max_size=25))
def test_any_cell_gives_a_usable_value_or_none(cell):
    rating, votes, moment = parse_rating(cell), parse_votes(cell), parse_date(cell, True)
    assert rating is None or rating.scale is None or rating.scale > 0
    assert votes is None or 0 <= votes < 2**63
    assert moment is None or moment.tzinfo == UTC
