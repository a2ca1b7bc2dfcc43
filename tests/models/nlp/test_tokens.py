"""The flat tokens say what the sentences do."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.text import (
    analyse,
    clean,
    make_sentence,
    tagged_tokens,
    tokens_and_tags,
    tokens_in,
)
from crowdvoice.models.nlp.lexicon import lexicon_scores, valence_of
from crowdvoice.models.nlp.tokens import Tokens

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


@given(TEXTS, st.integers(0, 5))
def test_any_rows_of_an_arrow_column_come_back_whole(texts, first):
    stored = pd.DataFrame({"sentences": Tokens.of(frame(texts)).as_column()})
    for rows in (stored[first:], pd.concat([stored[first:], stored])):
        assert list(Tokens.of(rows).as_column()) == list(rows["sentences"])


@given(TEXTS, st.sampled_from(["", "好"]))
def test_a_sentence_gives_back_its_tokens_and_tags(texts, chinese):
    tokens, tags = tokens_and_tags(chinese + " ".join(texts))
    sentence = make_sentence(0, 0, tokens, tags)
    assert list(tagged_tokens(sentence)) == list(zip(tokens, tags, strict=True))


@given(TEXTS)
def test_each_token_is_found_where_it_stands(texts):
    reviews = frame(texts)
    tokens, pairs = Tokens.of(reviews), zip(texts, reviews["sentences"], strict=True)
    cut = [clean(text[s["start"] : s["end"]]).lower() for text, own in pairs for s in own]
    text = " ".join(cut)
    places = tokens.places_in(np.frombuffer(text.encode("utf-32-le"), "U1"))
    for word, at in zip(tokens.word, places, strict=True):
        assert text[at:].startswith(tokens.words[word])


@given(TEXTS)
def test_texts_cut_at_once_have_the_tokens_and_tags_that_each_has_alone(texts):
    tokens = Tokens.of_texts(texts)
    assert list(tokens.as_column()) == [[make_sentence(0, 0, *tokens_and_tags(x))] for x in texts]
    assert len(set(tokens.words)) == len(tokens.words)


@given(TEXTS, st.frozensets(WORDS, max_size=3))
def test_a_set_finds_the_tokens_that_a_list_finds(texts, words):
    tokens = Tokens.of_texts(texts)
    assert tokens.among(words).tolist() == tokens.among(list(words)).tolist()


@given(TEXTS)
def test_all_reviews_at_once_get_the_lexicon_score_that_each_gets_alone(texts):
    alone = [lexicon_scores(frame([text]))[0] for text in texts]
    assert lexicon_scores(frame(texts)).tolist() == alone


def test_the_lexicon_score_weighs_blame_and_negation():
    good, bad = valence_of("good"), valence_of("bad")
    sums = {
        "The lamp": 0,
        "Good, bad": (good + 1.5 * bad) / 2**0.5,
        "Not all that good": (-1 - good) / 2**0.5,
        "Not at all that good": (-1 + good) / 2**0.5,
        "Not, good": (-1 + good) / 2**0.5,
        "Isn't bad": -0.5 * bad / 2**0.5,
    }
    assert lexicon_scores(frame(sums)) == pytest.approx([0.2 * each for each in sums.values()])


def test_a_span_is_a_review_of_one_sentence():
    spans = Tokens.of(frame(["It is good. Not bad."])).spans(np.array([1, 4]), np.array([3, 6]))
    assert [tokens_in(own[0]) for own in spans.as_column()] == [["is", "good"], ["not", "bad"]]
