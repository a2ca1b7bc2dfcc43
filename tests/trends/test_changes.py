from functools import reduce

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact, hypergeom

from crowdvoice.config.stages import ReportSettings
from crowdvoice.trends.changes import Trends, drop_redundant
from crowdvoice.trends.costs import estimate_costs
from crowdvoice.trends.periods import choose_windows, days_of, windows_to_test
from crowdvoice.trends.reviews import Reviews
from crowdvoice.trends.significance import chance_of_so_many, compare, threshold
from tests.support import new_database


def month(item, number, size, complaints, praise=0, day=28):
    at = np.arange(size)
    sides = {
        "negative": at < complaints,
        "positive": (at >= complaints) & (at < complaints + praise),
    }
    day = pd.Timestamp(f"2024-{number}-{day}", tz="UTC")
    return pd.DataFrame({"domain": "d", "item_id": item, "posted_at": day, **sides})


def trends(*months, period="month"):
    rows = pd.concat(months, ignore_index=True)
    rows = rows.assign(review_id=rows.index.astype(str), day=days_of(rows))
    rows["score"] = np.where(rows["negative"], 1.0, 5.0) if "is_rated" in rows else np.nan
    mentions = rows[rows["negative"] | rows["positive"]].assign(
        theme_id="d/lid", theme="lid", is_request=False
    )
    mentions["sentiment"] = np.where(mentions["negative"], "negative", "positive")
    mentions["point"] = pd.Series("Lid leaks", mentions.index).where(mentions["negative"])
    mentions["point_id"] = mentions["point"].replace("Lid leaks", "d/1")
    reviews = Reviews.of(new_database(), rows, mentions)
    return Trends(reviews, estimate_costs(reviews)["effect"], ReportSettings(period=period))


def changes(*months, **settings):
    return trends(*months, **settings).changes


def test_a_rising_complaint_is_found_with_both_counts():
    found = changes(month("a", 4, 50, 2), month("a", 5, 50, 3), month("a", 6, 40, 20))
    rise = found.set_index("point").loc["Lid leaks"]
    assert list(rise[["direction", "before", "before_of", "after", "after_of"]]) == [
        "up",
        5,
        100,
        20,
        40,
    ]


def test_a_problem_of_the_month_under_way_is_new_from_the_day_it_began():
    quiet = [month("a", number, 80, 0) for number in range(1, 6)]
    found = changes(*quiet, month("a", 6, 10, 0, day=2), month("a", 6, 20, 9, day=7))
    [told] = drop_redundant(found[found["measure"] == "complaints"]).to_dict("records")
    assert (told["point"], told["is_new"], told["after"]) == ("Lid leaks", True, 9)
    assert (told["began"], told["after_to"]) == (pd.Timestamp("2024-06-07"),) * 2


def test_an_old_problem_that_rises_slowly_is_found_over_several_months_and_is_not_new():
    months = [month("a", number, 100, 12 if number > 6 else 4) for number in range(1, 10)]
    rise = changes(*months).set_index("point").loc["Lid leaks"]
    assert (rise["after"], rise["after_of"], rise["is_new"]) == (36, 300, False)
    assert rise["began"] == pd.Timestamp("2024-07-28")


def test_a_fall_in_rating_comes_with_the_point_that_accounts_for_it():
    found = trends(pd.concat([month("a", 5, 100, 5), month("a", 6, 100, 30)]).assign(is_rated=True))
    [fall] = found.changes.query("measure == 'rating'").to_dict("records")
    means = fall["before"] / fall["before_of"], fall["after"] / fall["after_of"]
    assert (fall["direction"], means, fall["point"]) == ("down", (4.8, 3.8), "Lid leaks")
    assert list(found.accounting_for(fall)["rating_change"]) == pytest.approx([-1], abs=0.01)


@pytest.mark.parametrize(("a_day", "days"), [(20, 7), (3, 31), (1, 92)])
def test_the_period_is_the_shortest_that_has_enough_reviews(a_day, days):
    dates = pd.Series(pd.date_range("2022-01-01", "2023-12-31").repeat(a_day))
    windows = choose_windows(dates.value_counts(), ReportSettings())
    assert (windows.after_to - windows.after_from).days + 1 == days


def test_a_burst_of_one_month_shows_where_the_period_is_a_quarter():
    found = changes(*(month("a", at, 20, 8 * (at == 6)) for at in range(1, 7)), period="auto")
    assert found.set_index("point").loc["Lid leaks", "after_from"] == pd.Timestamp("2024-06-01")


def test_a_date_far_ahead_is_not_the_period_under_way():
    days = pd.Series([*pd.date_range("2024-01-01", "2024-06-10"), pd.Timestamp("2042-08-31")])
    every = windows_to_test(days.value_counts(), ReportSettings(period="month"))
    assert {each.after_from.strftime("%Y-%m") for each in every} == {"2024-04", "2024-06"}


def test_sentiment_can_move_while_the_share_stands():
    found = changes(month("a", 5, 100, 2, 38), month("a", 6, 100, 30, 10))
    assert set(found["measure"]) == {"complaints", "sentiment"}


def test_a_launch_or_a_new_mix_of_items_is_no_change():
    steady = (
        month("a", 5, 200, 10),
        month("a", 6, 20, 1),
        month("b", 5, 20, 10),
        month("b", 6, 200, 100),
    )
    assert changes(*steady, month("launched", 6, 300, 250)).empty


def test_a_rise_too_faint_in_each_item_shows_in_the_domain():
    found = changes(*(month(str(item), m, 6, 2 * (m - 5)) for item in range(12) for m in (5, 6)))
    assert len(found) > 0
    assert found["item_id"].isna().all()


@pytest.mark.slow
def test_shuffled_dates_seldom_raise_an_alarm():
    rows = pd.concat(month(item, m, 30, 3 * m) for item in "abc" for m in range(1, 7))
    assert not changes(rows).empty
    shuffles = (rows["posted_at"].sample(frac=1, random_state=seed).array for seed in range(40))
    assert sum(not changes(rows.assign(posted_at=dates)).empty for dates in shuffles) <= 2


@given(st.lists(st.integers(0, 40), min_size=4, max_size=4))
def test_one_item_gets_fishers_test(cells):
    table = np.reshape(cells, (2, 2))
    evidence = compare(
        *np.array([[table[0, 0]], [table[0].sum()], [table[1, 0]], [table[1].sum()]])
    )
    tail = min(fisher_exact(table, side).pvalue for side in ("less", "greater"))
    assert evidence.p_value == pytest.approx([min(1, 2 * tail)] * 2)
    assert all(evidence.least_p <= evidence.p_value + 1e-12)


def test_the_test_of_all_items_adds_up_their_counts_even_where_the_tails_underflow():
    before, after, sizes = np.array([900, 3, 1000]), np.array([960, 5, 1040]), [2000, 9, 2100]
    own = [hypergeom(2 * n, total, n) for n, total in zip(sizes, before + after, strict=True)]
    chances = reduce(np.convolve, (each.pmf(np.arange(2101)) for each in own))
    evidence = compare(before, np.array(sizes), after, np.array(sizes))
    tails = [each.sf(count - 1) for each, count in zip(own, after, strict=True)]
    assert evidence.p_value / 2 == pytest.approx([*tails, chances[after.sum() :].sum()])


def test_a_domains_change_is_dropped_only_where_one_item_explains_it():
    moved = {"one": ["a", "a", None], "two": ["a", "b", None], "none": [None]}
    rows = pd.Series(moved).explode().rename_axis("theme_id").reset_index(name="item_id")
    kept = drop_redundant(rows.assign(domain="d", point_id=None, measure="complaints"))
    assert list(kept.loc[kept["item_id"].isna(), "theme_id"]) == ["two", "none"]
    assert kept["item_id"].count() == 4


def test_a_point_that_moved_in_one_item_does_not_hide_its_theme_in_another():
    rows = pd.DataFrame({"item_id": ["a", "a", "b"], "point_id": ["leak", None, None]})
    kept = drop_redundant(rows.assign(domain="d", theme_id="lid", measure="complaints"))
    assert list(kept.index) == [0, 2]


def test_tests_that_cannot_succeed_cost_the_others_nothing():
    assert threshold([1e-9, 1e-9, *[0.04] * 100], 0.05) == 0.025


@pytest.mark.parametrize(
    ("last", "period", "expected"),
    [
        ("2024-06-28", "month", "2024-06-01"),
        ("2024-06-10", "month", "2024-05-01"),
        ("2024-06-10", "quarter", "2024-01-01"),
        ("2023-11-20", "month", None),
    ],
)
def test_the_period_is_the_last_complete_one(last, period, expected):
    windows = choose_windows(
        pd.Series(1, pd.date_range("2023-11-01", last)), ReportSettings(period=period)
    )
    assert (windows and windows.after_from) == (expected and pd.Timestamp(expected))


def test_a_stray_date_does_not_become_the_period():
    days = pd.Series([*pd.date_range("2024-01-01", "2024-06-30"), pd.Timestamp("2024-08-31")])
    assert choose_windows(
        days.value_counts(), ReportSettings(period="month")
    ).after_from == pd.Timestamp("2024-06-01")


def test_the_earlier_window_starts_no_sooner_than_the_reviews():
    days = pd.Series(pd.date_range("2024-04-10", "2024-06-30"))
    assert choose_windows(
        days.value_counts(), ReportSettings(period="month")
    ).before_from == pd.Timestamp("2024-04-01")


@given(st.tuples(*[st.integers(0, 300)] * 4))
def test_the_chance_of_so_many_is_the_hypergeometric_tail(cells):
    found, marked, drawn, size = cells[0], sum(cells[:2]), sum(cells[::2]), sum(cells)
    tail = hypergeom.sf(found - 1, size, marked, drawn) if found * size > marked * drawn else 1
    assert chance_of_so_many([found], [size], [marked], [drawn]) == pytest.approx([tail], rel=1e-8)
