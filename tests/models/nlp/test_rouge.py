import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from crowdvoice.models.nlp.rouge import ROUGE_TYPES, rouge, tokenise

THEIRS = DefaultTokenizer(use_stemmer=True)


@given(st.lists(st.sampled_from(["Running", "cats", "was", "it's", "4.5", "_", "-", " ", "\n"])))
def test_english_is_tokenised_exactly_as_by_rouge_score(pieces):
    assert tokenise("".join(pieces)) == THEIRS.tokenize("".join(pieces))


TEXTS = st.lists(st.sampled_from(["cat", "cats", "sat", "the", "."]), max_size=80).map(" ".join)


@given(TEXTS, TEXTS, st.sampled_from(["fmeasure", "recall"]))
def test_the_scores_are_exactly_those_of_rouge_score(candidate, reference, part):
    theirs = RougeScorer(ROUGE_TYPES, tokenizer=THEIRS).score(reference, candidate)
    expected = {kind: 100 * getattr(score, part) for kind, score in theirs.items()}
    assert rouge(candidate, [reference], part) == expected


def test_chinese_is_scored_by_character():
    assert rouge("电池很好", ["电池很好"]) == {"rouge1": 100, "rouge2": 100, "rougeL": 100}
    assert rouge("iPhone很好", ["iPhone太差"])["rouge1"] == pytest.approx(100 / 3)


def test_the_score_is_the_mean_over_references():
    assert rouge("café", ["café", "caf"])["rouge1"] == 50
