import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.models.nlp.opinions import review_log_odds, tones_of

COLUMNS = ["review_id", "field", "start", "end", "p_negative", "p_positive"]
OPINIONS = pd.DataFrame(
    [
        ("b", "text", 10, 20, 0.1, 0.8),
        ("a", "title", 0, 5, 0.0, 1.0),
        ("a", "text", 0, 10, 0.9, 0.0),
        ("a", "text", 12, 22, 0.6, 0.2),
    ],
    columns=COLUMNS,
)


@given(
    st.sampled_from("abc"),
    st.sampled_from(["title", "text"]),
    st.integers(0, 25),
    st.integers(1, 25),
)
def test_a_spans_tone_is_the_mean_over_its_characters_in_opinions(review, field, start, length):
    own = OPINIONS[(OPINIONS["review_id"] == review) & (OPINIONS["field"] == field)]
    met = [
        x for at in range(start, start + length) for x in own.itertuples() if x.start <= at < x.end
    ]
    spans = pd.DataFrame(
        [("b", "text", 0, 3), (review, field, start, start + length)], columns=COLUMNS[:4]
    )
    tone = tones_of(spans, {"opinions": OPINIONS})
    assert tone.covered[1] == pytest.approx(len(met) / length)
    assert tone.negative[1] == pytest.approx(np.mean([x.p_negative for x in met] or [0]))


def test_a_reviews_side_is_its_texts_and_unknown_with_no_opinion():
    a, b, c = review_log_odds(pd.DataFrame({"review_id": list("abc")}), {"opinions": OPINIONS})
    assert a < 0 < b
    assert np.isnan(c)
