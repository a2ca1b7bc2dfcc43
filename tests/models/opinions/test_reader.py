"""The reader's mechanics, on a tiny untrained transformer."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

from crowdvoice.bench.opinions import tuning, vocabulary
from crowdvoice.bench.opinions.own_sets import parse_marked
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.tuned_bert import load_tokeniser
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.reader import method
from crowdvoice.models.opinions.reader.student import Inputs, student_probabilities, words_of
from crowdvoice.models.opinions.reader.teaching import Student, teach_further
from crowdvoice.models.opinions.reader.tuned import Tuned
from crowdvoice.models.opinions.reader.windows import split, tokenise
from crowdvoice.models.opinions.scores import (
    COLUMNS,
    NEGATIVE,
    POSITIVE,
    join_opinions,
    probabilities_of,
)
from crowdvoice.models.persistence import OutdatedModelError, load_model, save_model
from crowdvoice.models.state import State
from crowdvoice.models.training.torch_support import export_weights, seeded
from tests.support import context_of, fit, prepared

TEXTS = st.lists(
    st.sampled_from(["the ", "GREAT", ". ", ", ", "👎", "&amp;", "<br>", "’", "好"]), max_size=90
).map("".join)


@pytest.fixture(scope="module")
def tokeniser(tiny_bert):
    return load_tokeniser(Checkpoint.in_folder(tiny_bert))


@given(title=TEXTS, text=TEXTS)
def test_windows_hold_every_token_once_and_cut_no_piece(tokeniser, title, text):
    pieces = Pieces.of_fields([title, f"the {text}"])
    [whole] = tokenise(pieces, np.array([0]), tokeniser)
    windows = list(split(whole, pieces, size=12))
    assert np.concatenate([each.ids for each in windows]).tolist() == whole.ids.tolist()
    assert [x for each in windows for x in np.unique(each.piece)] == list(range(len(pieces)))


@pytest.mark.slow
def test_tuning_learns_kinds_and_targets_and_they_survive_the_small_form(
    tiny_bert, tmp_path, monkeypatch
):
    for name, value in {"EPOCHS": 250, "RATE": 0.01, "HEAD_RATE": 0.02, "WARM_UP": 1}.items():
        monkeypatch.setattr(tuning, name, value)
    lines = "[n|{the} awful]. was. [p|{the} great]", "[p|great]. [n|awful]", "was. [p|{the} great]"
    examples, base, context = (
        list(map(parse_marked, lines)),
        Checkpoint.in_folder(tiny_bert),
        context_of(250),
    )
    save_file(tuning.Tuner(base, context).learn(examples, examples), tmp_path / "weights")
    pieces = Pieces.of_fields(["", examples[0].text])
    found = join_opinions(pieces, Tuned(base, tmp_path / "weights").score(pieces, context.request))
    assert found[["sentiment", "start", "target"]].to_numpy().tolist() == [
        ["negative", 0, "the"],
        ["positive", 16, "the"],
    ]


@pytest.mark.slow
def test_under_fast_the_student_learns_the_users_words_and_leaves_a_rare_language(
    monkeypatch, tmp_path
):
    def teacher(self, pieces, request):
        return np.eye(COLUMNS)[[NEGATIVE if "zib" in x else POSITIVE for x in pieces.texts]]

    monkeypatch.setattr(method.Tuned, "score", teacher)
    texts = [f"The part {n} is {('zib', 'vop')[n % 2]}" for n in range(1200)]
    rows = prepared({"text": texts, "language": ["ru"] * 20 + ["nl"] * 2 + ["en"] * 1178})
    model, request = fit(CAPABILITIES["opinions"], "reader", rows, steps=100, encoder="fast")
    save_model(model, tmp_path)
    read = []
    monkeypatch.setattr(method.Tuned, "score", lambda *x: read.extend(x[1].texts) or teacher(*x))
    texts = ["The part is zib", "The part is vop", "Это zib", "Dit is vop"]
    new = prepared({"review_id": list("abcd"), "text": texts, "language": ["en", "en", "ru", "nl"]})
    found = load_model(tmp_path).predict(new, request)
    assert found["sentiment"].to_pylist() == ["negative", "positive"] * 2
    assert read == ["Это zib"]


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
@settings(max_examples=15)
def test_the_student_reads_as_it_was_taught_to_whatever_the_batches(student, reviews):
    pieces = Pieces.of_fields(["", "It broke.", *(x for review in reviews for x in review)])
    weights = export_weights(student, "")
    wanted = probabilities_of(student(Inputs.of(pieces, student.vocabulary)).detach().numpy())
    with patch("crowdvoice.models.opinions.reader.student.REVIEWS_AT_ONCE", 2):
        found = student_probabilities(weights, student.vocabulary, pieces)
    assert found == pytest.approx(wanted, abs=1e-4)


@pytest.fixture(scope="module")
def student():
    return Student.of(load_file(method.STUDENT_WEIGHTS)).eval()


def test_a_loose_apostrophe_changes_no_word():
    loose, tight = (words_of(Pieces.of_fields(["", f"I don{x}t mind"])) for x in (" '", "'"))
    assert loose.distinct == tight.distinct == ["i", "don't", "mind"]


def test_a_stored_student_keeps_what_the_transformer_knew_of_its_words(tiny_bert):
    pieces = Pieces.of_fields(["", "The lid was great, the lid was awful, a zib was great"])
    words = vocabulary.choose_words(pieces, Tuned(Checkpoint.in_folder(tiny_bert)))
    assert sorted(words) == ["great", "lid", "the", "was"]
    with seeded(0, torch.device("cpu")):
        informed = vocabulary.InformedStudent(words, 9 * torch.randn(4, 8).numpy()).eval()
    inputs = Inputs.of(pieces, informed.vocabulary)
    stored = Student.of(informed.plain().stored()).eval()
    assert torch.allclose(stored(inputs), informed(inputs), atol=0.002)
    is_unknown = ~stored.word_vectors(inputs).any(dim=1)
    assert is_unknown.nonzero().ravel().tolist() == [7, 8, 9]


@pytest.mark.slow
@pytest.mark.parametrize(("held_out_side", "is_kept"), [(NEGATIVE, True), (POSITIVE, False)])
def test_a_student_keeps_only_the_lessons_that_others_bear_out(held_out_side, is_kept):
    shipped = load_file(method.STUDENT_WEIGHTS)
    pieces = Pieces.of_fields(["", "The lid is great"] * 20)
    answers = np.eye(COLUMNS)[[NEGATIVE] * 18 + [held_out_side] * 2]
    taught = teach_further(shipped, pieces, answers, context_of(10))
    assert taught.keys() == shipped.keys()
    assert any((taught[name] != shipped[name]).any() for name in shipped) == is_kept


def test_a_student_of_another_shape_is_refused_by_name():
    with pytest.raises(OutdatedModelError, match="student of opinions"):
        method.Reader(None).restore(State({"table": np.zeros(1)}, {"is_student": True}))


def test_a_folder_of_ones_own_downloads_nothing(tiny_bert):
    rows = prepared(pd.DataFrame({"text": ["It broke."]}))
    model, _ = fit(CAPABILITIES["opinions"], "reader", rows, encoder=str(tiny_bert))
    assert model.method.facts() == {"reader": "student"}
