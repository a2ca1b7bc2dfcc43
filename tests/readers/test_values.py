from datetime import UTC, date, datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.readers.columns.dates import parse_date
from crowdvoice.readers.columns.typed import parse_dates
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


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("Reviewed in Canada on May 3, 2023", "2023-05-03"),
        ("Rezension aus Deutschland vom 3. Mai 2023", "2023-05-03"),
        ("3rd May 2023", "2023-05-03"),
        ("2023年5月3日 下午2:30", "2023-05-03 14:30"),
        ("05 3, 2023", "2023-05-03"),
        ("5/3/23 12:05 AM", "2023-05-03 00:05"),
        ("2023-05-03T10:00:00+02:00", "2023-05-03 08:00"),
        ("1683072000", "2023-05-03"),
        ("1683072000000", "2023-05-03"),
        ("45049", "2023-05-03"),
        ("20230503", "2023-05-03"),
    ],
)
def test_dates(cell, moment):
    assert parse_date(cell, day_first=False) == datetime.fromisoformat(moment).replace(tzinfo=UTC)


@pytest.mark.parametrize("cell", ["2023-02-30", "yesterday", "2023", "nan", "9" * 400])
def test_what_is_no_date_gives_none(cell):
    assert parse_date(cell, day_first=False) is None


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "on %B %d, %Y", "%d-%b-%y", "%Y%m%d"]),
)
def test_a_day_survives_any_spelling(day, form):
    assert parse_date(day.strftime(form), day_first=True).date() == day


@given(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1), timezones=st.just(UTC)))
def test_a_moment_does_not_depend_on_the_rest_of_its_column(moment):
    for cell in (moment.isoformat(), f"{moment:%F %T}", str(int(moment.timestamp() * 1000))):
        alone = parse_dates(pa.chunked_array([[cell]]), None)
        assert alone[0] == parse_dates(pa.chunked_array([[cell, "May 3, 2023"]]), None)[0]


@given(st.text("0123456789 /.,:-+%eo星★[]²", max_size=25))
def test_any_cell_gives_a_usable_value_or_none(cell):
    rating, votes, moment = parse_rating(cell), parse_votes(cell), parse_date(cell, True)
    assert rating is None or rating.scale is None or rating.scale > 0
    assert votes is None or 0 <= votes < 2**63
    assert moment is None or moment.tzinfo == UTC
