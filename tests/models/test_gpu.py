"""The GPU's branch of each torch method, on a stand-in for one and, if there is one, on a GPU."""

from collections import Counter
from contextlib import contextmanager, nullcontext
from sys import modules

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModel, PreTrainedModel

from crowdvoice.config.stages import EmbedSettings
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.digest.paper import training
from crowdvoice.models.encoders import transformer
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.word_vectors import train_vectors
from crowdvoice.models.headline.paper import summariser
from crowdvoice.models.headline.t5 import tuning
from crowdvoice.models.model import fit_model, separate_labelled
from crowdvoice.models.sentiment.baselines import pblm
from crowdvoice.models.suggest.paper import dataset, generator
from crowdvoice.models.suggest.paper import training as gan_training
from crowdvoice.models.training import checkpoints, trainer
from crowdvoice.models.training.checkpoints import SavedProgress
from crowdvoice.models.training.context import Context, Request, StepBudget
from crowdvoice.models.training.torch_support import needs_scaling
from crowdvoice.models.training.trainer import Trainer
from tests.stand_in import AWAY, StandIn
from tests.support import informed, make_opinions, make_reviews, make_titled, prepared

pytestmark = [
    pytest.mark.xdist_group("models"),
    pytest.mark.filterwarnings("ignore:.*copying from a non-meta parameter"),
]
needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
GAN = {"steps": 1, "hidden": 4, "rounds": 1, "rollouts": 2}
METHODS = {
    "tp-cci": ("digest", "paper", {"rounds": 1}),
    "summarunner": ("digest", "summarunner", {"steps": 2}),
    "dqn-rnn": ("digest", "dqn", {"steps": 2}),
    "caps-truth": ("rank", "paper", {"steps": 2}),
    "bi-gru": ("rank", "bigru", {"steps": 2}),
    "ae-scl": ("sentiment", "paper", {"steps": 2, "hidden": 8, "pivots": 4}),
    "man": ("sentiment", "man", {"steps": 2, "hidden": 4}),
    "pblm": ("sentiment", "pblm", {"steps": 2, "hidden": 4, "pivots": 4}),
    "mmoe": ("headline", "paper", {"steps": 2, "hidden": 4, "beams": 2}),
    "t5": ("headline", "t5", {"steps": 2, "sentiment": "lexicon", "beams": 1}),
    "gradegan": ("suggest", "paper", GAN),
    "sentigan": ("suggest", "sentigan", GAN),
}
TEXTS = ["the book was great.", "awful", "the lid was useless. the kettle was lovely."]


@pytest.fixture
def stand_in(monkeypatch):
    """It computes in full precision."""
    for module in trainer, pblm, tuning, transformer:
        monkeypatch.setattr(module, "mixed_precision", lambda *_, **__: nullcontext())
    for sizes in summariser.TOKENS_AT_ONCE, tuning.TOKENS_AT_ONCE, transformer.TOKENS_A_BATCH:
        monkeypatch.setitem(sizes, AWAY.type, sizes["cuda"])
    # Both refuse a device that they do not know.
    monkeypatch.setattr(
        modules["torch.optim.adam"], "_device_dtype_check_for_fused", lambda _: None
    )
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", lambda *_, **__: None)
    return StandIn()


@pytest.fixture
def _same_draws(monkeypatch):
    """The branches draw for tensors of different shapes, so one seed would not be enough."""
    table = torch.rand(100, 100, generator=torch.Generator().manual_seed(0))

    def uniform(like):
        return table[: like.shape[0], : like.shape[1]].to(like.device, non_blocking=True)

    monkeypatch.setattr(torch.nn.functional, "dropout", lambda values, *_, **__: values)
    monkeypatch.setattr(torch, "randn_like", torch.zeros_like)
    monkeypatch.setattr(torch, "rand_like", uniform)
    monkeypatch.setattr(training, "_sample", lambda chances: (chances * uniform(chances)).argmax(1))
    monkeypatch.setattr(
        generator, "_draw", lambda odds: (30 * odds[:, :3]).sin().argmax(1) + dataset.END
    )


@pytest.fixture(scope="module")
def rows():
    """Of unequal lengths, so that every batch has padding."""
    titled = make_titled(24)
    titled.loc[::2, "title"] += " indeed"
    titled.loc[::3, "text"] += " Really."
    comments = [
        {"item_id": f"work{at}", "grade": 1 + at % 3, "text": f"{start} {end}.", "language": "en"}
        for at, start in enumerate(["Sounds", "It is", "It is very", "Quite", "Rather", "Not so"])
        for end in ("weak", "okay", "lovely", "dull")
    ]
    others = [make_reviews(1), make_reviews(1, each=2, domain="toys"), make_opinions("books", 44)]
    return prepared(pd.concat([*others, titled, pd.DataFrame(comments)]))


@pytest.fixture(scope="module")
def train(rows, tiny_t5, tiny_critics, short_annealing):
    vectors = train_vectors(rows, EmbedSettings(dimensions=8, epochs=1), seed=0)

    def train(which, device, progress=None):
        name, method, settings = METHODS[which]
        capability = CAPABILITIES[name]
        request, budget = Request(capability.Settings(), device=device), StepBudget(100)
        context = Context(
            informed(capability, rows, request), lambda: vectors, 0, budget, progress=progress
        )
        chosen = capability.method_class(method).Settings(**settings)
        model = fit_model(capability, method, *separate_labelled(capability, rows), context, chosen)
        return model.method, [point.training for point in budget.losses]

    return train


@pytest.fixture(autouse=True)
def _short_loops(monkeypatch):
    monkeypatch.setattr(training, "UPDATES_A_ROUND", 2)
    monkeypatch.setattr(dataset, "RELATED", 1)
    for module in dataset, generator, gan_training:
        monkeypatch.setattr(module, "MAX_TOKENS", 7)


def watch_steps(monkeypatch, watching):
    """Puts each step's batch, loss, gradient and update within `watching()`."""
    run = Trainer.run

    def watched_run(self, context, loss_at, validation_loss=None):
        run(self, context, watching()(loss_at), validation_loss)

    monkeypatch.setattr(Trainer, "run", watched_run)
    monkeypatch.setattr(Trainer, "_step", watching()(Trainer._step))


def encode(folder, device):
    return transformer.Transformer(Checkpoint.in_folder(folder), device).encode(TEXTS)


def test_the_stand_in_notices_stalls_and_mixed_devices():
    with StandIn() as device:
        values = torch.arange(3, device=AWAY)
        assert bool(values.any()) and values[values > 1].tolist() == [2]
        values.nonzero(), values[torch.arange(2)], torch.ones(2).to(AWAY)
        with pytest.raises(AssertionError, match="mixes devices"):
            values + torch.ones(3)
    assert device.stalls.total() == 6


@pytest.mark.usefixtures("_same_draws")
@pytest.mark.parametrize("which", METHODS)
def test_steps_do_not_wait_for_the_device_and_learn_what_the_cpu_does(
    which, train, stand_in, monkeypatch
):
    expected, expected_curve = train(which, "cpu")
    stalls = Counter()

    @contextmanager
    def counting():
        before = stand_in.stalls.copy()
        yield
        stalls.update(stand_in.stalls - before)

    watch_steps(monkeypatch, counting)
    with stand_in:
        method, curve = train(which, AWAY.type)
        arrays = method.state().arrays

    # TP-CCI's replay takes the picks of its one round.
    assert stalls == ({"aten._to_copy.default": 1} if which == "tp-cci" else {})
    assert stand_in.stalls.total() > stalls.total(), "it never used the device"
    assert curve == pytest.approx(expected_curve, rel=1e-4, abs=1e-7)
    # An attention's bias has next to no gradient, and Adam magnifies its rounding.
    tolerance = 1e-3 if which == "bi-gru" else 1e-4
    for name, array in expected.state().arrays.items():
        np.testing.assert_allclose(arrays[name], array, atol=tolerance, err_msg=name)


def test_tp_cci_resumes_on_the_device_with_its_replay(train, stand_in, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setitem(METHODS, "tp-cci", ("digest", "paper", {"rounds": 1, "phases": "first"}))
    _, curve = train("tp-cci", "cpu", SavedProgress(tmp_path))
    monkeypatch.setitem(METHODS["tp-cci"][2], "rounds", 2)
    with stand_in:
        _, longer = train("tp-cci", AWAY.type, SavedProgress(tmp_path))
    assert longer[:-1] == curve


def test_the_encoder_gives_the_cpus_vectors_on_the_device(tiny_bert, stand_in, monkeypatch):
    expected = encode(tiny_bert, "cpu")
    # Loading has its own use for the meta device.
    network = AutoModel.from_pretrained(tiny_bert)
    monkeypatch.setattr(AutoModel, "from_pretrained", lambda *_, **__: network)
    # The stand-in cannot slice a buffer in inference mode.
    mean = transformer.Transformer._mean_of_layers.__wrapped__
    monkeypatch.setattr(transformer.Transformer, "_mean_of_layers", torch.no_grad()(mean))
    with stand_in:
        np.testing.assert_allclose(encode(tiny_bert, AWAY.type), expected, atol=1e-5)


def test_mmoe_writes_the_cpus_headlines_on_the_device(train, rows, stand_in):
    [summariser] = train("mmoe", "cpu")[0].summarisers
    expected = summariser.write(rows.iloc[::30], "cpu")
    with stand_in:
        assert summariser.write(rows.iloc[::30], AWAY.type) == expected


@contextmanager
def stalls_are(mode):
    before = torch.cuda.get_sync_debug_mode()
    torch.cuda.set_sync_debug_mode(mode)
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode(before)


@needs_a_gpu
@pytest.mark.parametrize("which", METHODS)
def test_steps_do_not_wait_for_a_gpu(which, train, monkeypatch):
    if needs_scaling(torch.device("cuda")):
        pytest.skip("float16's loss scale is read in every step")
    monkeypatch.setattr(training, "_explore", stalls_are("default")(training._explore))
    watch_steps(monkeypatch, lambda: stalls_are("error"))
    _, curve = train(which, "cuda")
    assert curve and np.isfinite(curve).all()


@needs_a_gpu
def test_the_encoders_vectors_on_a_gpu_are_close_to_the_cpus(tiny_bert):
    expected = encode(tiny_bert, "cpu")
    errors = np.linalg.norm(encode(tiny_bert, "cuda") - expected, axis=1)
    assert (errors < 0.02 * np.linalg.norm(expected, axis=1)).all()
