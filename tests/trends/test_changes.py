from functools import reduce

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact, hypergeom

from crowdvoice.config.stages import ReportSettings
from crowdvoice.trends.changes import drop_redundant_domain_changes, find_changes
from crowdvoice.trends.periods import choose_windows
from crowdvoice.trends.significance import compare, threshold


def month(item, number, size, complaints, praise=0):
    at = np.arange(size)
    sides = {
        "negative": at < complaints,
        "positive": (at >= complaints) & (at < complaints + praise),
    }
    day = pd.Timestamp(f"2024-{number}-28", tz="UTC")
    return pd.DataFrame({"domain": "d", "item_id": item, "posted_at": day, **sides})


def changes(*months):
    rows = pd.concat(months, ignore_index=True).assign(theme_id="d/lid", theme="lid")
    rows["review_id"] = rows.index.astype(str)
    taken = rows.loc[
        rows["negative"] | rows["positive"],
        ["review_id", "theme_id", "theme", "negative", "positive"],
    ]
    return find_changes(
        taken, rows[["review_id", "domain", "item_id", "posted_at"]], ReportSettings()
    )


def test_a_rising_complaint_is_found_with_both_counts():
    found = changes(month("a", 4, 50, 2), month("a", 5, 50, 3), month("a", 6, 40, 20))
    rise = found.set_index("measure").loc["complaints"]
    assert list(rise[["direction", "before", "before_of", "after", "after_of"]]) == [
        "up",
        5,
        100,
        20,
        40,
    ]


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
    kept = drop_redundant_domain_changes(rows.assign(domain="d"))
    assert list(kept.loc[kept["item_id"].isna(), "theme_id"]) == ["two", "none"]
    assert kept["item_id"].count() == 4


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
        pd.Series(pd.date_range("2023-11-01", last)), ReportSettings(period=period)
    )
    assert (windows and windows.after_from) == (expected and pd.Timestamp(expected))


def test_a_stray_date_does_not_become_the_period():
    days = pd.Series([*pd.date_range("2024-01-01", "2024-06-30"), pd.Timestamp("2024-08-31")])
    assert choose_windows(days, ReportSettings()).after_from == pd.Timestamp("2024-06-01")


def test_the_earlier_window_starts_no_sooner_than_the_reviews():
    days = pd.Series(pd.date_range("2024-04-10", "2024-06-30"))
    assert choose_windows(days, ReportSettings()).before_from == pd.Timestamp("2024-04-01")
