"""The 8-bit runtime against torch, on a tiny untrained transformer."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.quantised_bert import of_one_length
from crowdvoice.models.encoders.tuned_bert import TorchBert, load_bert
from crowdvoice.models.training.torch_support import one_thread

DRAW = np.random.default_rng(0)
ROWS = [DRAW.integers(1, 16, size).tolist() for size in (3, 9, 9, 4, 9, 30)]
MATRIX = "encoder.encoder.layer.1.output.dense"
LEARNED = {
    f"{MATRIX}.weight/up": DRAW.normal(size=(16, 2)).astype(np.float16),
    f"{MATRIX}.weight/down": DRAW.normal(size=(2, 16)).astype(np.float16),
    f"{MATRIX}.bias": DRAW.normal(size=16).astype(np.float16),
}


@pytest.fixture(scope="module")
def base(tiny_bert):
    return Checkpoint.in_folder(tiny_bert)


def states(bert, rows=ROWS):
    return np.concatenate([own for _, own in sorted(bert.states(rows), key=lambda x: x[0])])


def test_eight_bits_give_what_torch_does_with_the_changes_added(base):
    tuned, plain = (states(TorchBert(base, x, torch.device("cpu"))) for x in (LEARNED, {}))
    error = np.linalg.norm(states(load_bert(base, LEARNED, "cpu")) - tuned)
    assert error < 0.03 * np.linalg.norm(plain - tuned)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_what_a_cpu_does(base):
    on_gpu, on_cpu = (states(load_bert(base, LEARNED, each)) for each in ("cuda", "cpu"))
    assert np.linalg.norm(on_gpu - on_cpu) < 0.05 * np.linalg.norm(on_cpu)


def test_a_row_does_not_depend_on_the_others(base):
    bert = load_bert(base, LEARNED, "cpu")
    assert np.array_equal(states(bert), np.concatenate([states(bert, [row]) for row in ROWS]))


def test_loading_one_model_leaves_the_next_all_the_threads(base):
    with one_thread():
        torch.set_num_threads(2)
        states(load_bert(base, {}, "cpu"))
        assert torch.get_num_threads() == 2


@given(st.lists(st.integers(1, 12)))
def test_batches_hold_each_row_once_and_need_no_padding(lengths):
    batches = list(of_one_length(lengths, 10))
    assert sorted(at for batch in batches for at in batch) == list(range(len(lengths)))
    for batch in batches:
        [length] = {lengths[at] for at in batch}
        assert len(batch) == 1 or length * len(batch) <= 10
