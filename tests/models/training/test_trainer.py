import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from crowdvoice import UserError
from crowdvoice.config.stages import EmbedSettings
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.word_vectors import train_vectors
from crowdvoice.models.model import fit_model, separate_labelled
from crowdvoice.models.persistence import model_id, save_model
from crowdvoice.models.training import checkpoints, trainer
from crowdvoice.models.training.batching import TrainingBatches, within_tokens
from crowdvoice.models.training.checkpoints import SavedProgress
from crowdvoice.models.training.context import Context, Request, StepBudget
from crowdvoice.models.training.torch_support import resolve_device
from crowdvoice.models.training.trainer import Plan, Trainer
from tests.support import context_of, informed, make_opinions, make_reviews, make_titled, prepared

NOT_RECURRENT = [
    ("digest", "paper", {"rounds": 3}),
    ("rank", "paper", {"steps": 50}),
    ("sentiment", "paper", {"steps": 50, "hidden": 8, "pivots": 4}),
    ("headline", "t5", {"steps": 40, "sentiment": "lexicon", "beams": 1}),
]
TORCH_METHODS = [
    *NOT_RECURRENT,
    ("headline", "paper", {"steps": 50, "hidden": 4, "pretrain": 0.3, "skip": 0.5, "beams": 1}),
    ("suggest", "paper", {"steps": 30, "hidden": 4, "rounds": 1, "rollouts": 1}),
]
lengths = st.lists(st.integers(1, 60), min_size=1, max_size=200)


@given(lengths, st.integers(1, 20), st.integers(0, 3))
def test_an_epoch_has_each_row_once_wherever_it_is_entered(lengths, size, epoch):
    batches, fresh = (TrainingBatches(lengths, size, seed=0) for _ in "ab")
    steps = range(epoch * batches.an_epoch, (epoch + 1) * batches.an_epoch)
    assert sorted(row for step in steps for row in batches[step]) == list(range(len(lengths)))
    assert all(0 < len(batches[step]) <= size for step in steps)
    assert fresh[steps[-1]] == batches[steps[-1]]


def test_batches_need_little_padding_and_change_with_the_epoch():
    lengths = [1 + row % 100 for row in range(3200)]
    batches = TrainingBatches(lengths, 32, seed=0)
    padded = sum(32 * max(lengths[row] for row in batches[step]) for step in range(100))
    assert padded < 1.05 * sum(lengths)
    assert batches[0] != batches[100]


@given(lengths, st.integers(60, 300))
def test_a_padded_batch_keeps_within_its_tokens(lengths, most):
    batches = list(within_tokens(lengths, most))
    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    assert all(len(batch) * max(lengths[row] for row in batch) <= most for batch in batches)


def climb(plan, context, best_at=None):
    """One weight, which rises by the learning rate, 1, at each step."""
    network = nn.Linear(1, 1, bias=False)
    nn.init.zeros_(network.weight)
    validation = best_at and (lambda: (network.weight.sum() - best_at).abs())
    optimiser = torch.optim.SGD(network.parameters(), lr=1)
    Trainer(network, optimiser, plan).run(context, lambda _: -network.weight.sum(), validation)
    return network.weight.item()


def test_it_stops_when_validation_worsens_and_goes_back_to_the_best_weights():
    context = context_of(80)
    assert climb(Plan("climb", 100, check_every=10, patience=2), context, best_at=31) == 30
    assert [point.validation for point in context.budget.losses] == [21, 11, 1, 9, 19]
    assert (context.budget.taken, context.budget.cut_short) == (50, False)


def test_a_loop_that_the_budget_ends_is_cut_short_and_its_rate_still_decays():
    context = context_of(8)
    assert climb(Plan("climb", 100, decays=True), context) == 5 + 0.75 + 0.5 + 0.25
    assert context.budget.cut_short


@pytest.mark.parametrize(("kind", "is_halved"), [(nn.Linear, True), (nn.GRU, False)])
def test_a_recurrent_network_trains_in_full_precision(kind, is_halved, monkeypatch):
    monkeypatch.setattr(trainer, "mixed_precision", lambda _: torch.autocast("cpu"))
    network, seen = nn.Sequential(kind(1, 1)), set()

    def loss(_=None):
        seen.add(torch.is_autocast_enabled("cpu"))
        return next(network.parameters()).sum()

    optimiser = torch.optim.SGD(network.parameters())
    Trainer(network, optimiser, Plan("fit", 2)).run(context_of(2), loss, loss)
    assert seen == {is_halved}


@pytest.fixture(scope="module")
def train(tiny_t5, tiny_critics, short_annealing):
    rows = prepared(pd.concat([make_reviews(2), make_opinions("books", 44), make_titled(24)]))
    vectors = train_vectors(rows, EmbedSettings(dimensions=8, epochs=1), seed=0)

    def train(name, method, settings, progress=None, steps=500):
        capability = CAPABILITIES[name]
        request, budget = Request(capability.Settings(), device="cpu"), StepBudget(steps)
        context = Context(
            informed(capability, rows, request), lambda: vectors, 0, budget, progress=progress
        )
        chosen = capability.method_class(method).Settings(**settings)
        sides = separate_labelled(capability, rows)
        return fit_model(capability, method, *sides, context, chosen), budget.losses

    return train


@pytest.mark.slow
@pytest.mark.parametrize("which", TORCH_METHODS, ids=lambda which: "-".join(which[:2]))
def test_an_interrupted_training_resumes_and_gives_the_same_model(
    train, which, tmp_path, monkeypatch
):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    whole, curve = train(*which)
    step, taken = Trainer._step, []

    def step_until_interrupted(*arguments):
        taken.append(step(*arguments))
        if len(taken) == 27:
            raise KeyboardInterrupt

    monkeypatch.setattr(Trainer, "_step", step_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(*which, SavedProgress(tmp_path / "progress"))
    resumed, resumed_curve = train(*which, SavedProgress(tmp_path / "progress"))

    assert len(taken) - 27 <= whole.steps - 20
    assert resumed_curve == curve
    save_model(whole, tmp_path / "whole")
    save_model(resumed, tmp_path / "resumed")
    assert model_id(tmp_path / "whole") == model_id(tmp_path / "resumed")


@pytest.mark.parametrize("which", NOT_RECURRENT, ids=lambda which: "-".join(which[:2]))
def test_half_precision_gives_nearly_the_same_loss(train, which, monkeypatch):
    _, curve = train(*which, steps=4)
    monkeypatch.setattr(trainer, "mixed_precision", lambda _: torch.autocast("cpu", torch.bfloat16))
    _, half_curve = train(*which, steps=4)
    assert half_curve[0].training == pytest.approx(curve[0].training, rel=0.3)
    assert half_curve[0].training != curve[0].training


def test_asking_for_a_gpu_that_is_not_there_names_the_setting(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UserError, match=r"--device, or training\.device"):
        resolve_device("cuda")
