"""The paper's rivals, each on a problem with a known answer."""

import random

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import roc_auc_score

from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.baselines import dan_man, pblm
from crowdvoice.models.sentiment.baselines.dan_man import Bags, Dan, Man
from crowdvoice.models.sentiment.baselines.iddiwp import Parameters
from crowdvoice.models.sentiment.baselines.neural import hold_out
from crowdvoice.models.sentiment.baselines.pblm import next_pivots
from crowdvoice.models.sentiment.corpus import Corpus
from tests.support import fit, make_opinions, prepared

pytestmark = pytest.mark.xdist_group("models")


def fitted(method, rows, **settings):
    """The seats have no labels."""
    blind = rows.assign(label=rows["label"].where(rows["domain"] != "seats"))
    return fit(CAPABILITIES["sentiment"], method, blind, **settings)[0].method


def accuracy(method, rows):
    seats = rows[rows["domain"] == "seats"]
    return ((method.classify(seats) >= 0.5) == seats["label"]).mean()


def test_the_reversed_gradient():
    features = torch.tensor([1.0, 2.0], requires_grad=True)
    passed = dan_man.reverse_gradient(features, 0.25)
    (passed @ torch.tensor([4.0, 8.0])).backward()
    assert (passed.tolist(), features.grad.tolist()) == ([1, 2], [-1, -2])


def domain_gap(method, rows):
    """How far apart the two domains' shared features lie, in units of their spread."""
    counts = method.vocabulary.counts(Tokens.of(rows)).astype(float)
    features = method.network.shared(Bags.of(counts, torch.device("cpu"))).detach()
    books, seats = features.chunk(2)
    return (books.mean(0) - seats.mean(0)).norm() / features.std(0).norm()


@pytest.mark.parametrize("method", ["dan", "man"])
def test_the_adversary_hides_the_domain_and_the_label_stays(method, monkeypatch):
    monkeypatch.setattr(dan_man, "LEARNING_RATE", 0.005)
    rows = pd.concat(make_opinions(name, 60) for name in ("books", "seats"))
    # In the source it tells the label, so a plain network comes to rely on it.
    rows.loc[(rows["rating"] == 5) | (rows["domain"] == "seats"), "text"] += " New" * 6
    rows = prepared(rows)
    plain, adapted = (fitted(method, rows, hidden=32, steps=40, adversary_weight=x) for x in (0, 1))
    assert domain_gap(adapted, rows) < 0.8 * domain_gap(plain, rows)
    assert roc_auc_score(rows["label"][60:], adapted.classify(rows[60:])) > 0.9


def test_dan_pools_the_sources_and_man_keeps_them_apart():
    rows = prepared(pd.concat(make_opinions(name, 40) for name in ("books", "dvd", "seats")))
    corpus = Corpus.of(rows[:80], rows[80:], 10)
    sources, held = hold_out(corpus.sources.values())
    assert sorted([*held, *np.concatenate(sources)]) == list(range(80))
    dan, man = (
        [list(map(len, x)) for x in k(None).row_groups(sources, corpus)] for k in (Dan, Man)
    )
    assert (dan, man) == ([[72], [80, 40]], [[36, 36], [40, 40, 40]])


def test_iddiwps_chance_of_a_word():
    shared, own = np.array([[[[0.1, 0.9]], [[0.6, 0.4]]], [[[0.3, 0.7]], [[0.8, 0.2]]]])
    chances = Parameters(shared, own, agreement=0.9, dependence=0.25).chances()
    in_a_positive_review = np.array([[0.1, 0.9]]) * [[0.75], [0.25]] * [[0.1, 0.6], [0.3, 0.8]]
    assert chances[:, :, 1, 0, 0] == pytest.approx(in_a_positive_review)
    assert chances.sum(axis=(0, 1, 4)) == pytest.approx(1)


def test_iddiwp_finds_that_a_word_praises_books_and_blames_seats():
    books = make_opinions("books", 300, extra=(["long"], []))
    seats = make_opinions("seats", 300, extra=([], ["long"]))
    rows = prepared(pd.concat([books, seats]))
    method = fitted("iddiwp", rows, sweeps=100)
    in_books, in_seats = method.weights[:, method.vocabulary.grams.index("long")]
    assert in_books > 0.5 and in_seats < -0.5
    assert accuracy(method, rows) > 0.9


def test_pblm_predicts_a_pair_before_a_word_and_no_word_twice():
    tokens = Tokens.of(prepared({"text": ["it is very good and good", "good is very"]}))
    pivots = next_pivots(tokens, ["good", "very", "very good"])
    assert pivots.tolist() == [0, 3, 0, 0, 1, 0, 0, 2, 0]


def test_pblm_carries_a_verdict_to_words_that_foretell_the_same_pivots(monkeypatch):
    """Only the seats' reviews with no label join their words to "great" and "awful"."""
    for rate in "PIVOT_RATE", "LABEL_RATE":
        monkeypatch.setattr(pblm, rate, 0.03)
    draw, words = random.Random(0), {"books": ("dull", "witty"), "seats": ("hard", "soft")}
    rows = prepared(
        {
            "domain": domain,
            "text": f"{draw.randrange(10**6)} {own[label]} {('awful', 'great')[label] * is_told}",
            "label": label,
        }
        for domain, own in words.items()
        for label in (0, 1)
        for is_told in [True] * 40 + [False] * 10
    )
    method = fitted("pblm", rows, hidden=8, pivots=2, steps=120)
    assert accuracy(method, rows[~rows["text"].str.contains("awful|great")]) == 1
