"""New reviews that are placed in a ranking without ranking its item anew."""

import random

import pandas as pd
import pytest

from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from tests.support import ENGLISH, fit, prepared

RANK = CAPABILITIES["rank"]
pytestmark = pytest.mark.xdist_group("models")


@pytest.fixture(scope="module")
def rows():
    draw = random.Random(0)

    def sentence():
        subject, opinion = draw.choice(ENGLISH["subjects"]), draw.choice(ENGLISH["opinions"])
        return ENGLISH["shape"].format(subject=subject, opinion=opinion, days=draw.randrange(99))

    texts = ["".join(sentence() for _ in range(draw.randint(1, 6))) for _ in range(1100)]
    return prepared({"text": texts, "item_id": ["a", "b"] * 550, "date": "2024-01-01"})


@pytest.fixture(scope="module")
def rank(rows):
    model, request = fit(RANK, "consensus", rows[:10])
    return lambda some: to_frame(model.predict(some, request))


def with_late(rank, old, late):
    earlier = rank(old)
    companions = old[old["review_id"].isin(RANK.companions(earlier))]
    assert len(companions) <= 2 * 60
    found = RANK.with_late(earlier, rank(pd.concat([companions, late])))
    assert RANK.find_faults(pd.concat([old, late]), found, None) == []
    assert (
        found.drop(columns="rank").merge(earlier["review_id"]).equals(earlier.drop(columns="rank"))
    )
    return found.set_index("review_id")


def test_late_reviews_stand_near_where_a_whole_ranking_puts_them(rows, rank):
    found, whole = with_late(rank, rows[:1000], rows[1000:]), rank(rows).set_index("review_id")
    percentiles = 100 * (found["rank"] - whole["rank"]).abs()[rows["review_id"][1000:]] / 550
    assert percentiles.mean() < 5
    assert percentiles.quantile(0.95) < 15


def test_an_item_that_is_ranked_in_shares_stands_near_its_whole_ranking(rows, rank):
    own = rows[rows["item_id"] == "a"]
    found = RANK.joined([rank(own[::2]), rank(own[1::2])])
    assert RANK.find_faults(own, found, None) == []
    ranks, whole = (each.set_index("review_id")["rank"] for each in (found, rank(own)))
    assert (100 * (ranks - whole).abs() / len(own)).mean() < 5


def test_a_late_copy_of_the_best_queues_behind_and_noise_comes_last(rows, rank):
    best = rank(rows).iloc[0]
    copy = rows[rows["review_id"] == best["review_id"]].assign(review_id="the copy")
    copy["posted_at"] += pd.Timedelta(days=1)
    noise = prepared({"review_id": ["noise"], "text": ["xkqz vvbn qwrtp"], "item_id": "a"})
    found = with_late(rank, rows, pd.concat([copy, noise]))
    assert found.loc["the copy", "credibility"] == best["credibility"]
    assert found.loc["the copy", "rank"] > 450
    assert list(found.loc["noise", ["rank", "is_noise"]]) == [552, True]
