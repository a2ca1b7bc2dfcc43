"""The student: what it learns from, that it follows its teacher, and when it is chosen."""

import numpy as np
import pandas as pd
import pytest
import torch

from crowdvoice.config.stages import EmbedSettings
from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders import choice, distilling
from crowdvoice.models.encoders.encoder import FAST, choose_encoder, pretrained
from crowdvoice.models.encoders.student import Student
from crowdvoice.models.model import fit_model, separate_labelled
from crowdvoice.models.nlp.opinions import DECISIVE_ODDS, review_log_odds
from crowdvoice.models.persistence import load_model, save_model
from crowdvoice.models.training.context import Context, Request, StepBudget
from tests.support import CHINESE, informed, make_opinions, make_reviews, prepared

REQUEST = Request(None, device="cpu")


@pytest.fixture(scope="module")
def reviews():
    return prepared(
        pd.concat(
            [make_opinions("shop", 120), make_reviews(), make_reviews(1, 6, 0, "zh", CHINESE)]
        )
    )


def distil(reviews, teacher):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distilling, "MIN_REVIEWS", 50)
        return distilling.Distillery(EmbedSettings(teacher=str(teacher)), REQUEST).students(reviews)


@pytest.fixture(scope="module")
def students(reviews, tiny_bert):
    return distil(reviews, tiny_bert)


def test_it_places_unseen_sentences_as_its_teacher_does(students, tiny_bert):
    words = ["excellent", "wonderful", "great", "lovely", "awful", "terrible", "useless"]
    unseen = prepared({"text": [f"The {x} was {w}." for w in words for x in ("lamp", "desk")]})
    teacher = pretrained(str(tiny_bert), "en")
    alike = [
        np.corrcoef(v - v.mean(0)).ravel()
        for v in (x.encode(unseen, REQUEST) for x in (teacher, students["en"]))
    ]
    assert np.corrcoef(alike)[0, 1] > 0.8


def test_the_same_rows_in_any_order_teach_the_same(students, reviews, tiny_bert):
    again = distil(reviews.sample(frac=1, random_state=0), tiny_bert)
    assert np.array_equal(again["en"].table, students["en"].table)


def test_the_teacher_itself_reads_a_language_with_too_little_text(students, tiny_bert):
    context = Context(REQUEST, None, 0, None, FAST, None, lambda: students, str(tiny_bert))
    assert choose_encoder(context, "en") is students["en"]
    assert choose_encoder(context, "zh") == pretrained(str(tiny_bert), "zh")


def test_lessons_are_distinct_sentences_within_the_budget_and_domains_take_turns():
    small = make_opinions("toys", 2).assign(text=["It broke. It broke.", "Very nice toy."])
    lessons = distilling.choose_lessons(prepared(pd.concat([make_opinions("shop", 50), small])), 60)
    assert lessons["text"].is_unique
    assert {"It broke.", "Very nice toy."} < set(lessons["text"])
    assert 60 <= sum(len(own[0]["tag_numbers"]) for own in lessons["sentences"]) < 65


@pytest.mark.parametrize("name", ["sentiment", "themes", "headline"])
def test_a_model_carries_its_student_and_runs_no_transformer(
    name, reviews, students, tiny_bert, tmp_path, monkeypatch
):
    capability, english = CAPABILITIES[name], reviews[reviews["language"] == "en"]
    options = {"min_confidence": 0} if name == "themes" else {}
    request = informed(capability, english, Request(capability.Settings(**options), device="cpu"))
    context = Context(request, None, 0, StepBudget(9), FAST, None, lambda: students, str(tiny_bert))
    sides = separate_labelled(capability, english)
    model = fit_model(capability, next(iter(capability.methods)), *sides, context)
    save_model(model, tmp_path)
    monkeypatch.delattr("crowdvoice.models.encoders.transformer.load_transformer")
    output = load_model(tmp_path).predict(english[::-1], request)
    assert len(output) > 0
    assert output == model.predict(english, request)
    assert capability.find_faults(english, to_frame(output), request.options) == []


def test_it_reads_only_the_reviews_whose_opinions_leave_doubt(
    reviews, students, tiny_bert, monkeypatch
):
    capability, english = CAPABILITIES["sentiment"], reviews[reviews["language"] == "en"]
    request = informed(capability, english, Request(capability.Settings(), device="cpu"))
    context = Context(request, None, 0, StepBudget(9), FAST, None, lambda: students, str(tiny_bert))
    model = fit_model(capability, "adapted", *separate_labelled(capability, english), context)
    read, encode = [], Student.encode
    monkeypatch.setattr(
        Student, "encode", lambda *given: read.extend(given[1]["review_id"]) or encode(*given)
    )
    model.predict(english, request)
    is_decisive = abs(review_log_odds(english, request.upstream)) >= DECISIVE_ODDS
    assert is_decisive.any()
    assert set() < set(read) <= set(english["review_id"][~is_decisive])


@pytest.mark.parametrize(
    ("setting", "count", "serving", "settled"),
    [
        ("auto", 30_000, None, "best"),
        ("auto", 30_001, "best", "fast"),
        ("auto", 1_000_000, None, "fast"),
        ("auto", 15_000, "fast", "fast"),
        ("auto", 14_999, "fast", "best"),
        ("auto", 20_000, "word2vec", "best"),
        ("best", 5_000_000, "fast", "best"),
        ("fast", 10, None, "fast"),
        ("word2vec", 5_000_000, None, "word2vec"),
    ],
)
def test_auto_chooses_by_size_and_not_by_the_machine(setting, count, serving, settled, monkeypatch):
    for has_gpu in (False, True):
        monkeypatch.setattr(torch.cuda, "is_available", lambda answer=has_gpu: answer)
        assert choice.settle_encoder(setting, count, serving) == settled
