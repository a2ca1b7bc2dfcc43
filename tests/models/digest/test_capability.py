import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdvoice.core.parquet import to_frame
from crowdvoice.core.text import count_words, normalise
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.digest import document
from crowdvoice.models.digest.capability import RIVALS
from crowdvoice.models.digest.sentences import Sentences
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.training.context import Request
from tests.support import CHINESE, ENGLISH, fit, informed, make_reviews, prepared

DIGEST = CAPABILITIES["digest"]
pytestmark = pytest.mark.xdist_group("models")
PIECES = ["Lid", "lid", "dil", " ", "-", "! ", "&amp;", "ＬＩＤ", "ß", "SS", "很好", "<b>"]


@pytest.fixture(scope="module")
def models():
    rows = prepared(make_reviews(items=2))
    return {method: fit(DIGEST, method, rows, steps=2)[0] for method in DIGEST.methods}


def digest(model, texts, **options):
    rows = prepared({"item_id": "only", "text": texts})
    request = informed(DIGEST, rows, Request(DigestSettings(**options)))
    return model.predict(rows, request)["digest"][0].as_py()


WORDS = [
    "Great",
    "bad",
    "the",
    "battery ",
    " ",
    ". ",
    "!",
    "\n",
    "屏幕",
    "很好。",
    "😀",
    "<b>",
    "word " * 9,
]


@pytest.mark.slow
@settings(max_examples=15)
@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=12).map("".join), max_size=5),
    st.sampled_from([{"words": 1}, {"words": 8}, {"ratio": 0.01}, {"ratio": 1.0}]),
    st.sampled_from(list(RIVALS)),
)
def test_any_text_gets_a_digest_of_exact_spans_within_the_limit(models, texts, options, rival):
    rows = prepared({"item_id": "only", "text": [*texts, "😀"]})
    request = informed(DIGEST, rows, Request(DigestSettings(**options)))
    for method in [*(name for name in models if name not in RIVALS), rival]:
        output = to_frame(models[method].predict(rows, request))
        assert DIGEST.find_faults(rows, output, request.options) == []


@pytest.mark.parametrize("method", ["lexrank", "centroid", "greedy", "mms", "sosml"])
@pytest.mark.parametrize("words", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_the_digest_is_about_what_most_sentences_are_about(method, words):
    rows = prepared(make_reviews(items=4, each=10, words=words))
    model, request = fit(DIGEST, method, rows, options={"words": 13})
    digests = model.predict(rows, request)["digest"].to_pylist()
    assert all(subject in text for subject, text in zip(words["subjects"], digests, strict=False))


def test_lead_takes_first_sentences_oldest_review_first(models):
    texts = ["The lid broke today. The box was fine.", "The handle came loose. The paint is nice."]
    rows = prepared({"item_id": "a", "text": texts, "date": ["2024-05-01", "2024-01-01"]})
    output = models["lead"].predict(rows, Request(DigestSettings(words=8)))
    assert output["digest"].to_pylist() == ["The handle came loose. The lid broke today."]


def test_greedy_search_passes_over_a_near_repeat():
    texts = [f"The battery drains quickly {when}." for when in ("overnight", "outdoors", "indoors")]
    rows = prepared({"item_id": "a", "text": [*texts, "The screen looks really sharp."]})
    picks = {
        weight: digest(
            fit(DIGEST, "greedy", rows, redundancy_weight=weight)[0], rows["text"], words=10
        )
        for weight in (0, 1)
    }
    assert "screen" not in picks[0]
    assert "screen" in picks[1]


def test_lexrank_passes_over_a_repeat_and_nobody_quotes_markup(models):
    texts = [f"The battery drains quickly {when}." for when in ("overnight", "outdoors", "indoors")]
    texts += ["Battery drains <b>quickly</b> here.", "The screen looks really sharp."]
    assert digest(models["lexrank"], texts, words=10).endswith("The screen looks really sharp.")
    assert not any("<b>" in digest(model, texts) for model in models.values())


def test_a_ratio_picks_until_its_share_of_the_bytes_is_reached(models):
    texts = list(make_reviews(items=1, each=20)["text"])
    share = len(digest(models["lexrank"], texts, ratio=0.2)) / sum(map(len, texts))
    assert 0.2 <= share < 0.23


def test_a_large_item_is_never_compared_in_one_piece(monkeypatch):
    monkeypatch.setattr(document, "MAX_SENTENCES", 50)
    rows = prepared(make_reviews(items=1, each=200))
    [sample] = document.make_documents(rows, DigestSettings())
    shares = document.make_documents(rows, DigestSettings(ratio=0.1))
    assert max(len(each.quotes) for each in [sample, *shares]) <= 100
    assert len({quote.review_id for each in shares for quote in each.quotes}) == 200


def test_an_unsupported_language_is_quoted_only_when_there_is_nothing_else(models):
    french = "Le vol était en retard et personne ne nous a rien expliqué."
    assert digest(models["lead"], [french]) == french
    assert "vol" not in digest(models["lead"], [french, "The flight left three hours late."])


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda output: output[1:], "one digest for each item"),
        (lambda output: output.assign(digest=output["digest"] + " Buy it."), "not the spans"),
        (lambda output: output.assign(item_id=output["item_id"][::-1].array), "not the spans"),
        (lambda output: output.assign(digest="", sentences=[[], []]), "an empty digest"),
    ],
)
def test_a_broken_promise_is_found(models, spoil, fault):
    rows, request = prepared(make_reviews(items=2)), Request(DigestSettings())
    output = spoil(to_frame(models["lead"].predict(rows, request)))
    assert fault in " ".join(DIGEST.find_faults(rows, output, request.options))


def test_the_measure_withholds_the_reviews_that_it_compares_with():
    rows, seen = prepared(make_reviews(items=2, each=9)), []

    def predict(reviews):
        seen.append(len(reviews))
        return pd.DataFrame({"domain": "gadgets", "item_id": ["item0", "item1"], "digest": "zebra"})

    measurement = DIGEST.measure(predict, rows)
    assert (seen, measurement.score, measurement.units) == ([12], 0, 2)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join), min_size=1))
def test_sentences_repeat_and_count_words_as_their_texts_do(texts):
    sentences = Sentences(prepared({"text": [*texts, "Lid."], "language": "en"}))
    said = [normalise(text) for text in sentences.texts]
    repeats = sentences.find_repeats(np.zeros(len(said), int))
    assert list(repeats) == [each in said[:at] for at, each in enumerate(said)]
    assert list(sentences.words) == list(map(count_words, sentences.texts))


def test_a_digest_keeps_to_its_items_commonest_language(models):
    german = [f"Der Akku hält nur {n} Stunden und wird dabei sehr heiß." for n in range(2, 6)]
    found = digest(models["balanced"], [*german, "The battery is great and it lasts for days."])
    assert "Akku" in found
    assert "battery" not in found
