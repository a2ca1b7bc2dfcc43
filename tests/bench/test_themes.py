import json

import numpy as np
import pandas as pd
import pytest
import torch

from crowdvoice.bench import fitting
from crowdvoice.bench.themes import audit, losses, own_sets, peers, steadiness, steps, tuning
from crowdvoice.bench.themes import suite as bench
from crowdvoice.bench.themes.yardstick import DEVELOPMENT, TEST, Yardstick, paired_f1
from crowdvoice.config.stages import EmbedSettings
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.themes.meanings.encoder import TunedEncoder
from crowdvoice.models.themes.meanings.vectors import Meanings
from tests.support import context_of, make_complaints, prepared


@pytest.mark.slow
def test_the_benchmark(command, monkeypatch):
    rows = prepared(make_complaints(each=12))
    made = rows["review_id"].str.split().str[0]
    problems = pd.get_dummies(made).set_axis(rows["review_id"]).drop(columns="easy")
    monkeypatch.setattr(Yardstick, "load", lambda name, mirror: Yardstick(rows, problems))
    monkeypatch.setattr(bench, "load_segments", lambda name, mirror: rows.assign(aspect=made))
    monkeypatch.setattr(bench, "load_intents", lambda mirror: rows.assign(category=made))
    monkeypatch.setattr(bench, "load_reviews", lambda name, mirror: rows)
    monkeypatch.setattr(fitting, "EmbedSettings", lambda: EmbedSettings(dimensions=8, epochs=1))
    monkeypatch.setattr(peers, "find_spec", lambda name: None)
    monkeypatch.setattr(fitting, "ENCODER", "word2vec")
    small = {
        "DOMAINS": ["one"],
        "SEEDS": 1,
        "INTENTS": 4,
        "COUNT": 4,
        "YARDSTICKS": {"test": ["one"]},
    }
    for name, value in small.items():
        monkeypatch.setattr(bench, name, value)
    for name, value in {"SHUFFLES": 1, "LATEST": 25, "PLANTS": steadiness.PLANTS[:1]}.items():
        monkeypatch.setattr(steadiness, name, value)
    command("bench themes")
    table = pd.read_csv("bench-themes.csv").set_index(["set", "method"])
    assert table.loc[("Problems found, F1, test sets", "points"), "mean"] > 85
    assert (table["mean"].count(), table["percent"].count()) == (11, 6)
    assert table.loc[("amazon-devices", "have no verdict"), "percent"] == 100


def test_each_problem_takes_one_point_and_weighs_by_its_size():
    problems = pd.DataFrame({"a": [1] * 10 + [0] * 8, "b": [0] * 10 + [1] * 5 + [0] * 3}).astype(
        bool
    )
    problems["too rare"] = problems.index > 14
    found = pd.DataFrame({"review_id": [*range(15), 99], "group": "both"})
    assert paired_f1(problems, found) == pytest.approx(100 * 0.8 * 10 / 15)


def test_the_audit_counts_an_opinion_under_another_point_as_wrong():
    lines = list(map(json.loads, audit.VERDICTS.read_text().splitlines()))
    rows = pd.DataFrame(lines, columns=[*audit.MENTION, "is_right"]).assign(sentiment="negative")
    right = rows[rows["is_right"]][:4]
    moved = right.assign(point_id=["other", *right["point_id"][1:]])
    assert [row["percent"] for row in audit.audit(moved)] == [75, 25]


def test_our_labels_are_well_formed():
    assert all(len(x.points) > 20 and len(x.verdicts) > 5 for x in own_sets.written())
    for name in (*DEVELOPMENT, *TEST):
        lines = (own_sets.LABELS / "problems" / f"{name}.jsonl").read_text().splitlines()
        head, *rows = map(json.loads, lines)
        assert len(rows) == 120
        assert set("".join(row[2] for row in rows)) == set(head["problems"])


def test_the_loss_wants_groups_apart_and_does_not_compare_strays():
    vectors = torch.eye(3)[[0, 0, 1, 1, 2, 2]]
    right, mixed, strays = ([0, 0, 1, 1, 2, 2], [0, 1, 0, 1, 2, 2], [0, 0, 1, 1, -2, -2])
    found = [
        float(losses.contrastive_loss(vectors, torch.tensor(x))) for x in (right, mixed, strays)
    ]
    assert found[1] > 5 > 0.05 > max(found[0], found[2])


@pytest.mark.slow
def test_tuning_learns_which_words_make_one_point(tiny_bert, monkeypatch):
    for name, value in {"STEPS": 60, "RATE": 0.01, "HEAD_RATE": 0.01, "WARM_UP": 1}.items():
        monkeypatch.setattr(tuning, name, value)
    pairs = [["great", "awful"], ["lovely", "useless"]]
    points = [own_sets.LabelledPoint("n", each[0], each[0], each) for each in pairs]
    base, context = Checkpoint.in_folder(tiny_bert), context_of(60)
    weights = tuning.learn(base, [own_sets.Product("toy", points, ["the", "was"])], context)
    texts = [*pairs[0], *pairs[1], "was"]
    meanings = Meanings.of(TunedEncoder(weights, base).encode(texts, context.request))
    cosines = meanings.point @ meanings.point[0]
    assert cosines[1] > 0.5 > cosines[2:4].max()
    assert meanings.p_concrete[:4].min() > meanings.p_concrete[4]


@pytest.mark.slow
def test_the_second_round_learns_what_a_name_says_and_which_name_is_better(tiny_bert, monkeypatch):
    quick = {"STEPS": 1, "NAMING_STEPS": 60, "RATE": 0.01, "HEAD_RATE": 0.01, "WARM_UP": 1}
    for name, value in quick.items():
        monkeypatch.setattr(tuning, name, value)
    points = [own_sets.LabelledPoint("n", "the", "the", ["the", "the the"])]
    products, base = [own_sets.Product("toy", points, ["was"] * 2)], Checkpoint.in_folder(tiny_bert)
    says = np.array([[True, False], [True, False]])
    group = own_sets.JudgedNames(["great", "lovely"], np.array([1, 0]), ["awful", "useless"], says)
    first, context = tuning.learn(base, products, context_of(1)), context_of(60)
    weights = tuning.learn_names(base, first, products, [group], context)
    texts = [*group.names, *group.opinions]
    meanings = Meanings.of(TunedEncoder(weights, base).encode(texts, context.request))
    cosines = meanings.point[2:] @ meanings.point[0]
    assert cosines[0] > losses.SAYING_COSINE > cosines[1]
    assert meanings.p_statement[0] > 0.5 > meanings.p_statement[1]


def test_a_step_draws_the_points_of_one_subject_together_and_asides_make_none(monkeypatch):
    monkeypatch.setattr(steps, "POINTS_A_STEP", 3)
    points = [
        own_sets.LabelledPoint(kind, subject, "-", [f"{subject} {kind}"])
        for subject in "abcd"
        for kind in ("n", "r", own_sets.ASIDES)
    ]
    step = steps.draw_step(own_sets.Product("toy", points), np.random.default_rng(0))
    drawn = {each.text[2:]: each for each in step if " " in each.text}
    assert len({each.text[0] for each in drawn.values()}) == 1
    assert drawn["f"].point == steps.STRAY != drawn["n"].point != drawn["r"].point
