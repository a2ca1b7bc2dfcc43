"""What every method of every capability promises. A newly registered method is tested at once."""

import pandas as pd
import pyarrow as pa
import pytest
import torch

from crowdvoice.config.stages import EmbedSettings
from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.word_vectors import train_vectors
from crowdvoice.models.model import fit_model, separate_labelled, sort_by_unit
from crowdvoice.models.persistence import load_model, model_id, save_model
from crowdvoice.models.training.context import Context, Request, StepBudget
from tests.support import CHINESE, fit, informed, make_comments, make_reviews, prepared

METHODS = [(name, method) for name, each in CAPABILITIES.items() for method in each.methods]
SLOW = {
    "digest": ("paper", "summarunner", "dqn"),
    "headline": ("t5", "paper", "mmoe", "single"),
    "sentiment": ("man", "pblm"),
    "suggest": ("paper", "likelihood", "sentigan", "seqgan", "seq2seq"),
}
MARKED = [
    pytest.param((name, method), marks=[pytest.mark.slow] * (method in SLOW.get(name, ())))
    for name, method in METHODS
]
pytestmark = [
    pytest.mark.xdist_group("models"),
    pytest.mark.usefixtures("tiny_t5", "tiny_critics", "short_annealing"),
]


@pytest.fixture(scope="module")
def rows():
    chinese = make_reviews(items=2, domain="shop", words=CHINESE)
    english = make_reviews(items=4)
    titles = [" ".join(text.split()[3:0:-2]) for text in english["text"]]
    titled = english.assign(title=titles), chinese.assign(title="非常普通")
    return prepared(pd.concat([*titled, make_comments(works=3, each=8)]))


@pytest.fixture(scope="module", params=MARKED, ids="-".join)
def fitted(request, rows):
    name, method = request.param
    return fit(CAPABILITIES[name], method, rows)


@pytest.fixture(scope="module")
def output(fitted, rows):
    model, request = fitted
    return model.predict(rows, request)


def test_output_has_the_schema_and_breaks_no_promise(fitted, rows, output):
    model, request = fitted
    assert output.schema == model.capability.schema
    assert model.capability.find_faults(rows, to_frame(output), request.options) == []
    assert model.predict(rows[:0], request) == output.schema.empty_table()


def test_same_output_after_save_and_load_with_no_pickle(fitted, rows, output, tmp_path):
    model, request = fitted
    save_model(model, tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    assert load_model(tmp_path).predict(rows, request) == output


def test_same_output_on_shuffled_input(fitted, rows, output):
    model, request = fitted
    shuffled = rows.sample(frac=1, random_state=1)
    assert model.predict(shuffled, request) == output


def test_same_output_on_split_input(fitted, rows, output):
    model, request = fitted
    share = rows.groupby(model.capability.unit_columns).ngroup() % 3
    pieces = pa.concat_tables(model.predict(piece, request) for _, piece in rows.groupby(share))
    assert sort_by_unit(pieces, model.capability) == output


@pytest.fixture(scope="module")
def refitted(fitted, rows):
    """From the rows in another order, with vectors that are then retrained."""
    (first, request), small = fitted, EmbedSettings(dimensions=16, epochs=2)
    capability, shuffled = first.capability, rows.sample(frac=1, random_state=2)
    current = [train_vectors(shuffled, small, seed=0)]
    context = Context(request, lambda: current[-1], 0, StepBudget(20))
    sides = separate_labelled(capability, shuffled)
    model = fit_model(capability, first.method_name, *sides, context)
    current.append(train_vectors(rows[::2], small, seed=1))
    return model


def test_same_output_after_the_vectors_are_retrained(fitted, refitted, rows, output):
    assert refitted.predict(rows, fitted[1]) == output


def test_same_model_from_the_same_rows_in_any_order_within_the_budget(fitted, refitted, tmp_path):
    model, _ = fitted
    save_model(model, tmp_path / "first")
    save_model(refitted, tmp_path / "again")
    assert model_id(tmp_path / "first") == model_id(tmp_path / "again")
    assert model.steps <= 20


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize(("name", "method"), METHODS)
def test_a_model_trained_on_a_gpu_predicts_on_the_cpu(name, method, rows, tmp_path):
    capability = CAPABILITIES[name]
    vectors = train_vectors(rows, EmbedSettings(dimensions=16, epochs=2), seed=0)
    options = capability.Settings()
    context = Context(
        informed(capability, rows, Request(options, device="cuda")),
        lambda: vectors,
        0,
        StepBudget(20),
    )
    save_model(
        fit_model(capability, method, *separate_labelled(capability, rows), context), tmp_path
    )
    output = load_model(tmp_path).predict(
        rows, informed(capability, rows, Request(options, device="cpu"))
    )
    assert capability.find_faults(rows, to_frame(output), options) == []
