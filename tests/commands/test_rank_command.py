import pandas as pd
import pytest
from parsel import Selector

import crowdvoice
from crowdvoice.bench import fitting
from crowdvoice.bench import saved_runs as kept_runs
from crowdvoice.bench.rank import paper as rank_paper
from crowdvoice.bench.rank import sets as rank_sets
from crowdvoice.bench.rank import suite as bench
from crowdvoice.bench.rank import training as rank_training
from crowdvoice.bench.tables import CLAIMS
from crowdvoice.config.stages import EmbedSettings, TrainingSettings
from tests.support import add, configure, make_reviews, prepared, published, run_stages


def test_every_input_row_has_a_row_and_a_blank_one_is_last():
    rows = pd.DataFrame({"id": list("cba"), "text": ["", "The lid leaks.", "The lid leaks."]})
    result = crowdvoice.rank(rows)
    assert list(result["review_id"]) == list("cba")
    assert (list(result["rank"]), list(result["is_noise"])) == ([3, 2, 1], [True, False, False])


def test_the_papers_method_takes_a_vector_file(command, tmp_path):
    (tmp_path / "glove.txt").write_text("battery 1 0\nscreen 0 1\nstrap 1 1\n")
    assert "Only these methods" in command("rank reviews.csv --vectors glove.txt")
    assert "rows: 18" in command("rank reviews.csv --method nn --vectors glove.txt --out o.csv")
    assert sorted(pd.read_csv("o.csv")["rank"]) == sorted([1, 2, 3, 4, 5, 6] * 3)
    assert "felt" in command("rank reviews.csv")


def test_the_report_shows_the_most_credible_of_each_side(workspace):
    configure(workspace)
    add(workspace, make_reviews(items=1, each=20))
    run_stages(workspace)
    rows = published(workspace, "rank").merge(published(workspace, "reviews")).sort_values("rank")
    [page] = workspace.report.parent.glob("items/*.html")
    sides = Selector(page.read_text()).css(".credible > div")
    for side, label in zip(sides, (1, 0), strict=True):
        assert side.css("p::text").getall() == list(rows["text"][rows["label"] == label][:2])


def test_the_top_k_measure():
    judged = pd.DataFrame({"rank": range(1, 101), "quality": [2] * 10 + [0] * 90})
    figures = rank_sets.measure_top_scores(
        judged.assign(domain="d", item_id="i", credibility=-judged["rank"])
    )
    assert (figures["k=10"], figures["k=50"]) == pytest.approx((1, 0.2))
    assert rank_sets.gleu("The cat sat.", "the cat sat .") == 1


@pytest.fixture
def _tiny_sets(monkeypatch):
    answers = prepared(make_reviews(items=2, each=8))
    judgements = answers[["review_id"]].assign(
        quality=answers["text"].str.len(), is_held_out=answers["item_id"] == "item0"
    )
    for name, measure in (("asap", "top_scores"), ("crowdwsa", "top_answer")):
        data = rank_sets.AnswerSet(
            name, answers, judgements, getattr(rank_sets, f"measure_{measure}")
        )
        monkeypatch.setattr(bench, f"load_{name}", lambda mirror, data=data: data)
    small = EmbedSettings(dimensions=8, epochs=1)
    monkeypatch.setattr(rank_training, "SEEDS", {"nn": 2})
    monkeypatch.setattr(rank_training, "EmbedSettings", lambda: small)
    monkeypatch.setattr(fitting, "TrainingSettings", lambda: TrainingSettings(max_steps=1))
    monkeypatch.setattr(kept_runs, "MAX_PROCESSES", 1)


@pytest.mark.usefixtures("_tiny_sets")
def test_the_benchmark_has_every_method_on_both_sets(command):
    command("bench rank")
    table = pd.read_csv("bench-rank.csv").set_index(["set", "method"])
    for name in ("asap", "asap, held out", "crowdwsa"):
        assert list(table.loc[name].index) == list(bench.RANK.methods)
    assert list(table.loc[CLAIMS, "verdict"]) == ["not reproduced"]


@pytest.mark.usefixtures("_tiny_sets")
def test_the_papers_benchmark_has_every_system_and_draws_its_curves(command, tmp_path):
    command("bench rank --paper")
    table = pd.read_csv("bench-rank-paper.csv").set_index(["set", "method"])
    assert list(table.loc["asap"].index) == [system.label for system in rank_paper.SYSTEMS]
    assert list(table.loc["asap", "top k sd"].dropna().index) == ["nn"]
    assert list(table.loc["asap, by k"].loc["bigru", "k"]) == [10, 30, 50, 70, 90]
    rates = table.loc["asap, by learning rate", "learning rate"]
    assert list(rates) == [0.0001, 0.001, 0.01, 0.05, 0.1]
    page = (tmp_path / "bench-rank-paper.html").read_text()
    assert all(f'"text":"asap{title}"' in page for title in ("", ", by k", ", by learning rate"))


@pytest.mark.parametrize(
    ("cnn", "verdict"),
    [([0.5, 0.6], "reproduced"), ([0.7, 0.72], "not reproduced"), ([0.3, 0.8], "not reproduced")],
    ids=["clear", "less than claimed", "within the spread"],
)
def test_a_gain_must_be_as_large_as_claimed_and_larger_than_the_spread(cnn, verdict):
    runs = pd.DataFrame({"method": ["paper"] * 2 + ["cnn"] * 2, "top k": [0.75, 0.76, *cnn]})
    assert rank_paper.gain_over("cnn", runs)["verdict"] == verdict
