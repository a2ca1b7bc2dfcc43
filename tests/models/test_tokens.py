"""The flat tokens say what the sentences do."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.text import analyse, clean
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.lexicon import lexicon_score, lexicon_scores

PIECES = ["not", "Good", "bad", "isn't", "the", ",", ". It", "\n", "<br>", "&amp;", "İ", "不", "好"]
WORDS = st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8"), max_size=4)
TEXTS = st.lists(st.lists(WORDS, max_size=12).map(" ".join), max_size=5)


def frame(texts):
    return pd.DataFrame(
        {"sentences": pd.Series([analyse(text, "en") for text in texts], dtype=object)}
    )


@given(TEXTS)
def test_the_column_comes_back_whole(texts):
    reviews = frame(texts)
    assert list(Tokens.of(reviews).as_column()) == list(reviews["sentences"])


@given(TEXTS)
def test_each_token_is_found_where_it_stands(texts):
    reviews = frame(texts)
    tokens, pairs = Tokens.of(reviews), zip(texts, reviews["sentences"], strict=True)
    cut = [clean(text[s["start"] : s["end"]]).lower() for text, own in pairs for s in own]
    for sentence, word, at in zip(tokens.sentence, tokens.word, tokens.places_in(cut), strict=True):
        assert cut[sentence][at:].startswith(tokens.words[word])


@given(TEXTS)
def test_all_reviews_at_once_get_the_lexicon_score_that_each_gets_alone(texts):
    reviews = frame(texts)
    alone = np.array([lexicon_score(each) for each in reviews["sentences"]], np.float32)
    assert lexicon_scores(reviews).tolist() == alone.tolist()


def test_a_span_is_a_review_of_one_sentence():
    spans = Tokens.of(frame(["It is good. Not bad."])).spans(np.array([1, 4]), np.array([3, 6]))
    assert [own[0]["tokens"] for own in spans.as_column()] == [["is", "good"], ["not", "bad"]]
