"""N-gram counts, against a plain count of each review."""

from collections import Counter
from itertools import pairwise

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.language import has_han
from crowdvoice.core.text import make_sentence
from crowdvoice.models.nlp.ngrams import Vocabulary
from crowdvoice.models.nlp.tokens import Tokens

SENTENCES = st.lists(st.sampled_from(["a", "b", "ab", "不", "不好", "!"]), min_size=1, max_size=5)
REVIEWS = st.lists(st.lists(SENTENCES, max_size=3), max_size=5)


def frame(reviews):
    column = [[make_sentence(0, 0, each, ["X"] * len(each)) for each in own] for own in reviews]
    return pd.DataFrame({"sentences": pd.Series(column, dtype=object)})


def grams_of(review):
    grams = Counter()
    for tokens in review:
        grams.update([*tokens, *map(" ".join, pairwise(tokens))])
        if has_han(text := "".join(tokens)):
            grams.update(f" {each}" for each in (*text, *map("".join, pairwise(text))))
    return grams


@given(REVIEWS, REVIEWS)
def test_the_vocabulary_has_each_shared_gram_and_counts_it_in_other_reviews(known, others):
    vocabulary = Vocabulary.of(Tokens.of(frame(known)), 1000)
    users = Counter(gram for review in known for gram in grams_of(review))
    assert set(vocabulary.grams) == {gram for gram, count in users.items() if count > 1}
    expected = [[grams_of(review)[gram] for gram in vocabulary.grams] for review in others]
    assert vocabulary.counts(Tokens.of(frame(others))).toarray().tolist() == expected
