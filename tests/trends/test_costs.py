import numpy as np
import pandas as pd
import pytest

from crowdvoice.trends.costs import estimate_costs, ratings_of, scales_of
from crowdvoice.trends.reviews import Reviews
from tests.support import new_database

EFFECTS = np.array([-2.0, -0.8, 0.0, 0.5])


def costs_of(made, reviews):
    mentions = made.assign(point="", theme_id="", theme="", sentiment="negative", is_request=False)
    return estimate_costs(Reviews.of(new_database(), reviews.assign(day=None), mentions))


def simulated(seed, size=1500, items=6):
    """The harmless point 2 comes with point 0, and point 1 is commonest in the worst items."""
    draw = np.random.default_rng(seed)
    item = draw.integers(items, size=size)
    has = draw.random((size, 4)) < [0.1, 0, 0.03, 0.3]
    has[:, 1] = draw.random(size) < 0.02 + 0.25 * item / items
    has[:, 2] |= has[:, 0] & (draw.random(size) < 0.7)
    noise = draw.normal(size=size) * (0.6 + 0.6 * has[:, 0])
    score = 4.5 - 1.5 * item / items + has @ EFFECTS + noise
    reviews = pd.DataFrame(
        {"review_id": range(size), "domain": "d", "item_id": item, "score": score}
    )
    made = pd.DataFrame(np.argwhere(has), columns=["review_id", "point_id"])
    return costs_of(made, reviews).sort_index(), -EFFECTS * has.mean(axis=0)


def test_known_costs_are_recovered_and_the_intervals_hold_them():
    runs = [simulated(seed) for seed in range(60)]
    errors = np.array([costs["rating_cost"] - true for costs, true in runs])
    held = [(x["rating_cost_low"] <= true) & (true <= x["rating_cost_high"]) for x, true in runs]
    assert np.abs(errors.mean(axis=0)).max() < 0.005
    assert 0.92 <= np.mean(held) <= 0.99


def test_costs_do_not_depend_on_how_many_reviews_are_read_at_once(monkeypatch):
    whole = simulated(0)[0]
    monkeypatch.setattr("crowdvoice.trends.costs.REVIEWS_AT_ONCE", 600)
    pd.testing.assert_frame_equal(simulated(0)[0], whole, rtol=1e-9)


def test_a_file_with_one_review_an_item_still_gives_costs():
    costs, true = simulated(0, items=100_000)
    assert costs["rating_cost"].iloc[0] == pytest.approx(true[0], abs=0.03)


def test_no_cost_is_given_for_two_reviews_or_where_all_ratings_agree():
    reviews = pd.DataFrame(
        {"review_id": range(9), "domain": "d", "item_id": "a", "score": range(9)}
    )
    made = pd.DataFrame({"review_id": [0, 1, 2, 3, 4], "point_id": list("aaabb")})
    assert list(costs_of(made, reviews).index) == ["a"]
    assert costs_of(made, reviews.assign(score=5)).empty


def test_ratings_are_on_the_largest_scale_and_labels_stand_in_where_there_are_none():
    reviews = pd.DataFrame(
        {
            "domain": ["a", "a", "a", "b", "b"],
            "rating": [4, 3, None, None, None],
            "rating_max": [5, 10, None, None, None],
            "label": [1, 0, 1, 1, 0],
        }
    )
    assert list(ratings_of(reviews, scales_of([reviews[:1], reviews[1:]])).fillna(-1)) == [
        8,
        3,
        -1,
        1,
        0,
    ]
