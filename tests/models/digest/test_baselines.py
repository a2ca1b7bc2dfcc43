"""The formulas of TP-CCI's rivals, and each learner solving a problem whose answer is known."""

from dataclasses import replace
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
import torch

from crowdvoice.config.stages import EmbedSettings
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.digest.baselines import dqn, summarunner
from crowdvoice.models.digest.baselines.asrl_reaper import Asrl, Reaper, td_direction
from crowdvoice.models.digest.baselines.mms_sosml import (
    MmsSettings,
    budgeted_greedy,
    sentiment_rank,
)
from crowdvoice.models.digest.baselines.recurrent import (
    Batch,
    Encoding,
    GruEncoder,
)
from crowdvoice.models.digest.baselines.supervised import Example, RougeTargets, make_examples
from crowdvoice.models.digest.document import make_documents
from crowdvoice.models.digest.references import SUMMARIES
from crowdvoice.models.digest.sentence_vectors import SentenceSpace
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.digest.tf_idf import tf_idf_of
from crowdvoice.models.encoders.word_vectors import train_vectors
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.model import fit_model
from crowdvoice.models.nlp.rouge import rouge
from crowdvoice.models.training.context import Context, Request, StepBudget
from tests.support import fit, make_reviews, prepared

DIGEST, CPU = CAPABILITIES["digest"], torch.device("cpu")
pytestmark = pytest.mark.xdist_group("models")
SENTENCES = ["The lid leaks badly.", "The lid leaks daily.", "Our parcel came late."]


def document_of(sentences, words=8):
    rows = prepared({"item_id": "only", "text": [" ".join(sentences)]})
    return make_documents(rows, DigestSettings(words=words))[0]


def small_vectors(rows):
    return train_vectors(rows, EmbedSettings(dimensions=16, epochs=1), seed=0)


def test_td_with_whole_traces_moves_every_state_towards_the_reward():
    states, weights = np.random.default_rng(0).random((4, 3)), np.array([1.0, -2.0, 0.5])
    assert td_direction(weights, states, 3.0) == pytest.approx((3 - states @ weights) @ states)


def test_asrls_reward_and_features():
    document = document_of(SENTENCES)
    environment, vectors = Asrl(None).environment(document), tf_idf_of(document).toarray()
    source = vectors.sum(axis=0) / np.linalg.norm(vectors.sum(axis=0))
    relevance = (vectors[0] + vectors[1]) @ source + 0.1 * (1 + 1 / 2)
    assert environment.reward([0, 1]) == pytest.approx(
        0.9 * relevance - 0.1 * vectors[0] @ vectors[1]
    )
    # Four terms, of which "lid" and "leak" come twice; all the room; positions 1 and 2.
    *terms, coverage, repeats, length, earliness = environment.features_after([0])[1]
    assert (sum(terms), coverage, repeats, length, earliness) == (4, 0.04, 0.02, 1, 1.5)


def test_reapers_reward_counts_each_shared_gram_once():
    environment = Reaper(None).environment(document_of(SENTENCES))
    assert [environment.reward([0]), environment.reward([0, 1])] == pytest.approx(
        2 * [3 / 12 + 2 / 9]
    )
    assert environment.reward([2]) == 0


@pytest.mark.parametrize("method", ["asrl", "reaper"])
def test_a_td_learner_finds_the_two_sentences_that_say_what_the_others_do(method):
    best = ["The lid leaks, the handle wobbles.", "The strap snaps, the screen flickers."]
    others = ["Sadly my lid leaks on Mondays.", "Our handle wobbles when anyone cooks."]
    others += ["That strap snaps under light loads.", "His screen flickers during long films."]
    others += ["A parcel came late from Spain.", "Nobody answered any telephone last week."]
    rows = prepared({"item_id": "only", "text": [*others, *best]})
    model, request = fit(DIGEST, method, rows, steps=200, options={"words": 12})
    assert model.predict(rows, request)["digest"][0].as_py() in map(" ".join, (best, best[::-1]))


def test_mms_weighs_salience_against_redundancy_and_length():
    document, salience = document_of(SENTENCES), np.array([1.2, 1.1, 0.7])
    similarity = np.array([[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]])

    def picks(document, **settings):
        return budgeted_greedy(document, salience, similarity, MmsSettings(**settings))

    assert picks(document, redundancy_weight=0.49) == [0, 1]
    assert picks(document, redundancy_weight=0.51) == [0, 2]
    assert picks(replace(document, costs=np.array([4, 4, 1])), cost_exponent=0.5) == [2, 0]


def test_sosmls_rank_is_the_fixed_point_of_its_walk():
    rank = sentiment_rank(np.ones((3, 3)), np.array([2.0, 0.0, -1.0]), weight=0.5)
    votes = np.array([[0, 2 / 3, 1 / 3], [1 / 2, 0, 1 / 2], [1 / 3, 2 / 3, 0]])
    assert rank == pytest.approx(0.15 * np.array([1.5, 0.5, 1]) + 0.85 * rank @ votes)


def test_the_quick_rouge_is_rouge_and_the_labels_stop_where_it_stops_rising():
    references = [["Lids leak badly, and the lid leaks."], ["It came late.", "A parcel came."]]
    document = document_of(SENTENCES)
    examples = [Example.of(document, each) for each in references]
    found = RougeTargets.of(examples, CPU).rouge(torch.eye(3).expand(2, 3, 3))
    for own, each in zip(found, references, strict=True):
        scores = [rouge(sentence, each) for sentence in SENTENCES]
        expected = [fmean([x["rouge1"], x["rouge2"]]) / 100 for x in scores]
        assert own.tolist() == pytest.approx(expected)
    assert summarunner.oracle_labels(examples[1]).tolist() == [0, 0, 1]


def test_padding_changes_no_score():
    short, long = document_of(SENTENCES[:2]), document_of([*SENTENCES, "Big red lids leak a lot."])
    space, reader = (
        SentenceSpace(small_vectors(prepared(make_reviews(1)))),
        GruEncoder(16).eval(),
    )
    alone, beside = (reader(Batch.of(each, space, CPU)) for each in ([short], [short, long]))
    torch.testing.assert_close(summarunner.logits(alone)[0], summarunner.logits(beside)[0, :2])


def test_redundancy_is_with_the_likely_sentences_or_with_the_picked_ones():
    sentences, merit, repetition = torch.rand(2, 4), torch.rand(2), torch.rand(2, 4)
    reading = Encoding(sentences[None], merit[None], repetition[None])
    likely = merit[1] - repetition[1] @ (merit[0].sigmoid() * sentences[0]).tanh()
    torch.testing.assert_close(summarunner.logits(reading)[0], torch.stack([merit[0], likely]))
    picked = merit - repetition @ sentences[0].tanh()
    torch.testing.assert_close(reading.scores(torch.tensor([[[1.0, 0]]]))[0, 0], picked)


def test_dqns_target_is_the_gain_in_rouge_and_the_best_open_value_after_it():
    closed, episode = -torch.inf, torch.tensor([1, 0, dqn.NO_PICK])
    values = torch.tensor([[9, 1.0, 9], [0.2, 9, 9], [9, 9, 9], [9, 9, 9]])
    ahead = torch.tensor([[9, 9, 9], [0.4, closed, 0.6], [closed] * 3, [closed] * 3])
    scores = torch.tensor([0, 0.1, 0.15, 0.15])
    loss = dqn.td_loss(*(each[None, None] for each in (values, ahead, scores, episode)))
    errors = 10 * 0.1 + 0.5 * 0.6 - 1.0, 10 * 0.05 - 0.2
    assert float(loss) == pytest.approx(fmean(error**2 / 2 for error in errors))


def kettles(items):
    """People's summaries speak of the handle, which is never the commonest subject."""
    rows = []
    for item in items:
        subjects = np.random.default_rng(item).permutation(["lid", "lid", "handle", "box"])
        text = " ".join(f"The {x} broke {item}{at}." for at, x in enumerate(subjects))
        rows.append({"domain": "kettles", "item_id": str(item), "text": text})
    summaries = pd.DataFrame(rows).assign(text="The handle broke.")
    return prepared(rows), Request(DigestSettings(words=4), {SUMMARIES: summaries}, "cpu")


@pytest.mark.parametrize(("method", "steps"), [("summarunner", 20), ("dqn", 40)])
def test_a_supervised_rival_learns_what_summaries_say_of_unseen_items(method, steps):
    (rows, request), (unseen, _) = kettles(range(11)), kettles(range(20, 26))
    context = Context(request, lambda: small_vectors(rows), 0, StepBudget(steps))
    model = fit_model(DIGEST, method, rows[:0], rows, context)
    digests = model.predict(unseen, Request(request.options))["digest"].to_pylist()
    assert [digest.split()[1] for digest in digests] == 6 * ["handle"]


def test_without_summaries_the_references_are_reviews_that_the_document_lacks():
    rows = prepared(make_reviews(items=1, each=6))
    [example] = make_examples(rows, Request(DigestSettings()))
    assert len({quote.review_id for quote in example.document.quotes}) == 4
    assert len(example.references) == 2
    with pytest.raises(UnsuitableError, match="both reviews and a summary"):
        make_examples(rows, kettles([1])[1])
