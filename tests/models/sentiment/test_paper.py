"""The paper's parts, each on a problem with a known answer."""

import math
from functools import partial

import numpy as np
import pytest
from scipy import sparse

from crowdvoice.models.sentiment.baselines.weighting import DensityWeighted, GraphSmooth
from crowdvoice.models.sentiment.paper.autoencoder import Autoencoder, train_encoder
from crowdvoice.models.sentiment.paper.ensemble import Target
from crowdvoice.models.sentiment.paper.method import Consistency, Repaired, anneal, consensus
from crowdvoice.models.sentiment.paper.source_classifier import SourceTexts, choose_pivots
from crowdvoice.models.training.context import Context, Request, StepBudget

pytestmark = pytest.mark.xdist_group("models")
SIDES = np.arange(60) % 2


@pytest.fixture(autouse=True)
def _quick_annealing(monkeypatch):
    monkeypatch.setattr("crowdvoice.models.sentiment.paper.method.STEPS_A_TEMPERATURE", 20)


def target(*columns, grams=None):
    return Target(grams, np.arange(len(columns)), np.column_stack(columns), seed=0)


def test_consensus_is_minus_the_summed_entropy_of_the_mean():
    probabilities = np.array([[1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
    assert consensus(probabilities, np.array([0.5, 0.5])) == pytest.approx(-2 * math.log(2))


def test_annealing_finds_an_inner_optimum():
    def closeness(wanted, weights):
        return -1000 * np.abs(weights - wanted).sum()

    wanted = np.array([0.2, 0.5, 0.3])
    assert anneal(partial(closeness, wanted), 3, seed=0) == pytest.approx(wanted, abs=0.021)


def test_the_published_objective_picks_the_boldest_source_and_the_repaired_one_keeps_all():
    modest, sure_and_wrong = 0.2 + 0.6 * SIDES, np.full(60, 0.99)
    domain = target(modest, modest, sure_and_wrong)
    assert list(Consistency(None).weigh(domain)) == [0, 0, 1]
    assert Repaired(None).weigh(domain).min() > 0.1


def test_cpmda_trusts_the_source_that_agrees_with_the_neighbours():
    noise = np.random.default_rng(0).random((60, 3))
    grams = sparse.csr_array(np.column_stack([SIDES, 1 - SIDES, noise / 10]))
    smooth, rough = 0.1 + 0.8 * SIDES, np.random.default_rng(1).random(60)
    assert GraphSmooth(None).weigh(target(smooth, rough, grams=grams))[0] > 0.9


def test_dwhc_gives_each_review_to_the_source_that_it_resembles():
    method = DensityWeighted(None)
    method.learned = {"log_density": np.log([[0.99, 0.01], [0.01, 0.99]])}
    grams = sparse.csr_array([[1, 0], [1, 0], [1, 0], [0, 1]])
    weights = method.weigh(target(np.ones(4), np.ones(4), grams=grams))
    assert weights == pytest.approx([0.75, 0.25], abs=0.02)
    assert list(method.review_weights(grams, weights).argmax(axis=1)) == [0, 0, 0, 1]


def test_a_pivot_is_informative_and_frequent_in_both_domains():
    columns = {"everywhere": np.ones(60), "source only": SIDES, "pivot": SIDES}
    source = sparse.csr_array(np.column_stack(list(columns.values())))
    other = sparse.csr_array(np.tile([1, 0, 1], (60, 1)))
    chosen = choose_pivots(SourceTexts(source, SIDES, source, other), 1)
    assert [list(columns)[at] for at in chosen] == ["pivot"]


@pytest.mark.parametrize("frozen", [None, np.eye(2, 8, dtype=np.float32)])
def test_words_that_keep_the_same_company_get_alike_codes(frozen):
    others, pivots = np.eye(4, dtype=np.float32), np.eye(2, dtype=np.float32).repeat(2, axis=0)
    context = Context(Request(None, device="cpu"), None, 0, StepBudget(60))
    codes = train_encoder(*map(sparse.csr_array, (others, pivots)), 8, frozen, 60, 1, context)
    alike = np.corrcoef(codes)
    assert min(alike[0, 1], alike[2, 3]) > 0.9
    assert alike[0, 2] < 0


def test_ae_scl_sr_cannot_move_its_decoder():
    assert not Autoencoder(4, 8, 2, np.eye(2, 8, dtype=np.float32)).decoder.weight.requires_grad
