import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.pretrained import PINNED, Checkpoint
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.nlp.lexicon import lexicon_probabilities
from crowdvoice.models.persistence import load_model, save_model
from crowdvoice.models.sentiment.adapted.ridge import FOLDS
from crowdvoice.models.sentiment.calibration import calibrate_unlabelled, positive_share
from crowdvoice.models.sentiment.capability import polarity_figures
from crowdvoice.models.sentiment.labels import OTHER_SOURCES, find_sources
from crowdvoice.models.training.context import Request
from tests.support import fit, informed, make_opinions, prepared

SENTIMENT = CAPABILITIES["sentiment"]
pytestmark = pytest.mark.xdist_group("models")


def transfer(method, sources, target):
    """The target's probabilities and true labels, and the model."""
    rows = prepared(pd.concat([*sources, target]))
    own = rows[rows["domain"] == target["domain"][0]]
    model, request = fit(SENTIMENT, method, rows.assign(label=rows["label"].drop(own.index)))
    p_positive = own[["review_id"]].merge(to_frame(model.predict(own, request)))["p_positive"]
    return p_positive.to_numpy(), own["label"].to_numpy(int), model.method


@pytest.mark.parametrize("method", ["adapted", "tfidf", "paper", "lexicon"])
def test_one_source_is_enough(method):
    p, labels, _ = transfer(method, [make_opinions("books", 200)], make_opinions("seats", 200))
    assert polarity_figures(p, p >= 0.5, labels)["accuracy"] > 90


def test_probabilities_follow_a_happy_target_and_not_its_balanced_source():
    jargon = ("roomy", "quiet"), ("narrow", "stiff")
    sources, target = [make_opinions("books", 300)], make_opinions("seats", 400, 0.9, extra=jargon)
    p, labels, _ = transfer("adapted", sources, target)
    assert p.mean() == pytest.approx(0.9, abs=0.05)
    unadapted = transfer("tfidf", sources, target)[0]
    ours, theirs = (
        polarity_figures(each, each >= 0.5, labels)["calibration_error"] for each in (p, unadapted)
    )
    assert ours < min(theirs, 5)


def test_the_few_unhappy_are_found_among_the_happy():
    rows = prepared(make_opinions("seats", 600, 0.92))
    model, request = fit(SENTIMENT, "adapted", rows.assign(label=None))
    found = rows.merge(to_frame(model.predict(rows, request)))
    assert (found.loc[found["label"] == 0, "sentiment"] == "negative").mean() > 0.9
    assert found["p_positive"].mean() == pytest.approx(0.92, abs=0.04)


def test_a_second_transformer_reads_only_where_a_domain_lacks_labels(
    tiny_bert, monkeypatch, tmp_path
):
    monkeypatch.setitem(PINNED, "en", Checkpoint.in_folder(tiny_bert))
    rows = prepared(pd.concat([make_opinions("books", 200), make_opinions("seats", 100)]))
    books = rows[rows["domain"] == "books"]
    partly = rows.assign(label=books["label"])
    assert fit(SENTIMENT, "adapted", partly, encoder="best")[0].method.facts()["encoders"] == [
        tiny_bert.name
    ]
    model, request = fit(SENTIMENT, "adapted", books, encoder="best")
    assert model.method.facts()["encoders"] == ["opinions"]
    save_model(model, tmp_path)
    found = books.merge(to_frame(load_model(tmp_path).predict(books, request)))
    assert ((found["sentiment"] == "positive") == found["label"]).mean() > 0.95


def test_a_reviews_result_does_not_swing_with_the_rest_of_a_small_file(tiny_bert):
    text = pd.DataFrame(
        {"domain": ["seats"], "text": "The seats3 was great, but the rest was awful."}
    )

    def beside(share):
        rows = prepared(pd.concat([text, make_opinions("seats", 60, share)[text.columns]]))
        model, request = fit(SENTIMENT, "adapted", rows, encoder=str(tiny_bert))
        return model.predict(rows[:1], request)["p_positive"][0].as_py()

    assert beside(0) == pytest.approx(beside(1), abs=0.001)


def test_a_domains_own_words_come_to_count_by_its_text_alone():
    target = make_opinions("seats", 600, extra=(("zorky",) * 2, ("blarg",) * 2))
    probes = pd.DataFrame({"text": ["The seats1 was zorky. " * 3, "The seats1 was blarg. " * 3]})
    *_, method = transfer("adapted", [make_opinions("books", 200)], target)
    rows = prepared(probes.assign(domain="seats"))
    # The reader's student would guess at these words.
    none = informed(SENTIMENT, rows, Request(None)).upstream["opinions"][:0]
    praise, blame = method.probabilities(rows, Request(None, {"opinions": none}))
    assert praise > blame + 0.05
    assert method.source_weights()["seats"]["its own text"] > 0.1


def test_a_labelled_review_is_not_judged_by_its_own_stars():
    rows = make_opinions("books", 200)
    rows.loc[0, ["text", "rating"]] = "The zzz was awful. The zzz was terrible, zzz zzz.", 5
    model, request = fit(SENTIMENT, "adapted", prepared(rows))
    assert model.method.probabilities(prepared(rows[:1]), request)[0] < 0.2


def test_three_labels_do_not_set_the_share_of_praise_of_a_large_domain():
    rows = prepared(make_opinions("books", 300, positive_share=0.9))
    rows = rows.assign(label=rows["label"].where(rows.index.isin([0, 298, 299])))
    model, _ = fit(SENTIMENT, "adapted", rows)
    assert model.method.cuts(rows[:1])[0] == pytest.approx(0.9, abs=0.07)


def test_two_labelled_reviews_may_share_a_fold():
    rows = prepared(make_opinions("books", 2)).assign(text_hash=["0", str(FOLDS)])
    model, request = fit(SENTIMENT, "adapted", rows)
    assert np.isfinite(model.method.probabilities(rows, request)).all()


@pytest.mark.parametrize("method", ["tfidf", "paper"])
def test_a_method_that_needs_labels_says_so(method):
    with pytest.raises(UnsuitableError, match="both positive and negative"):
        fit(SENTIMENT, method, prepared(make_opinions("books", 30, positive_share=1)))


def test_small_domains_make_one_source():
    sizes = {"books": 40, "hats": 10, "maps": 10}
    rows = prepared(pd.concat(make_opinions(name, size) for name, size in sizes.items()))
    assert {name: len(at) for name, at in find_sources(rows).items()} == {
        "books": 40,
        OTHER_SOURCES: 20,
    }


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_the_share_of_positives_is_recovered_from_balanced_odds(share):
    draw = np.random.default_rng(0)
    scores = np.where(np.arange(5000) < share * 5000, 1, -1) + draw.standard_normal(5000)
    assert positive_share(2 * scores) == pytest.approx(share, abs=0.02)


def test_a_shifted_domain_is_told_from_a_happy_one():
    noise = 0.4 * np.random.default_rng(0).standard_normal(1000)
    shifted = calibrate_unlabelled(np.repeat([1.0, -1.0], 500) + 0.4 + noise, sharpness=4)
    happy = calibrate_unlabelled(np.repeat([1.0, -1.0], [900, 100]) + noise, sharpness=4)
    assert (shifted.neutral, shifted.positive_share) == pytest.approx((0.4, 0.5), abs=0.1)
    assert (happy.neutral, happy.positive_share) == pytest.approx((0, 0.9), abs=0.05)


@given(st.lists(st.floats(-5, 5, width=32), min_size=1, max_size=20))
def test_any_scores_get_a_finite_rising_calibration(scores):
    calibration = calibrate_unlabelled(np.array(scores), sharpness=4)
    assert calibration.slope > 0
    assert np.isfinite(calibration).all()


@pytest.mark.parametrize(
    ("text", "is_positive"),
    [
        ("It is good.", True),
        ("It isn't good.", False),
        ("Not bad.", True),
        ("No, it is great.", True),
        ("这个手机很好。", True),
        ("这个手机不太满意。", False),
    ],
)
def test_the_lexicon_follows_negation(text, is_positive):
    assert (lexicon_probabilities(prepared({"text": [text]}))[0] > 0.5) == is_positive


def test_the_figures():
    figures = polarity_figures(
        np.array([0.95, 0.95, 0.95, 0.95]), np.ones(4, bool), np.array([1, 1, 1, 0])
    )
    assert figures == pytest.approx({"accuracy": 75, "balanced": 50, "calibration_error": 20})
