import numpy as np
import pandas as pd
import pytest

from crowdvoice.trends.counts import POINT_KEY
from crowdvoice.trends.periods import Windows
from crowdvoice.trends.reviews import COMPLAINTS, TAKEN, Reviews
from crowdvoice.trends.stretches import CELL, Counts, in_both_periods
from tests.support import new_database

DAYS = pd.date_range("2024-01-01", periods=12)


@pytest.mark.parametrize("seed", range(5))
def test_windows_that_are_added_up_from_stretches_have_the_counts_of_their_own_reviews(seed):
    draw, ids = np.random.default_rng(seed), np.arange(60)
    reviews = pd.DataFrame(
        {
            "review_id": ids,
            "domain": "d",
            "item_id": draw.choice(list("abcdefgh"), len(ids)),
            "day": pd.Series(draw.choice(DAYS, len(ids))).mask(ids < 3),
            "score": draw.choice([1, 5, np.nan], len(ids)),
        }
    )
    points = draw.choice(["late", "torn", "cheap"], 100)
    mentions = pd.DataFrame(dict.fromkeys(POINT_KEY, points)).assign(
        review_id=draw.choice(ids, len(points)),
        sentiment=draw.choice(["negative", "positive"], len(points)),
        is_request=False,
    )
    whole = Reviews.of(new_database(), reviews, mentions)
    every = [Windows(*sorted(DAYS[draw.choice(len(DAYS), 3, replace=False)])) for _ in range(4)]
    counts, size = Counts.by_stretch(whole, every), "count(*)"
    for windows in every:
        own = in_both_periods(whole, {"d": windows})
        expected = Counts(
            own.totals(CELL, reviews=size),
            own.totals([*CELL, "score"], reviews=size),
            own.count(TAKEN, CELL),
            own.count(COMPLAINTS, CELL, POINT_KEY),
        )
        for name, found in vars(counts.by_side(windows)).items():
            wanted = getattr(expected, name)[found.columns]
            assert found.to_numpy().tolist() == wanted.to_numpy().tolist()
