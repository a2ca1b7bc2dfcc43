import pandas as pd
import pytest

from crowdvoice.bench import fitting, saved_runs
from crowdvoice.bench.rank import paper, sets
from crowdvoice.bench.rank import suite as bench
from crowdvoice.bench.tables import CLAIMS
from crowdvoice.config.stages import EmbedSettings, TrainingSettings
from tests.support import make_reviews, prepared


def test_the_top_k_measure():
    judged = pd.DataFrame({"rank": range(1, 101), "quality": [2] * 10 + [0] * 90})
    figures = sets.measure_top_scores(
        judged.assign(domain="d", item_id="i", credibility=-judged["rank"])
    )
    assert (figures["k=10"], figures["k=50"]) == pytest.approx((1, 0.2))
    assert sets.gleu("The cat sat.", "the cat sat .") == 1


@pytest.fixture
def _tiny_sets(monkeypatch):
    answers = prepared(make_reviews(items=2, each=8))
    judgements = answers[["review_id"]].assign(
        quality=answers["text"].str.len(), is_held_out=answers["item_id"] == "item0"
    )
    for name, measure in (("asap", "top_scores"), ("crowdwsa", "top_answer")):
        data = sets.AnswerSet(name, answers, judgements, getattr(sets, f"measure_{measure}"))
        monkeypatch.setattr(bench, f"load_{name}", lambda mirror, data=data: data)
    small = EmbedSettings(dimensions=8, epochs=1)
    monkeypatch.setattr(sets, "SEEDS", {"nn": 2})
    monkeypatch.setattr(sets, "OTHER_SEEDS", 1)
    monkeypatch.setattr(fitting, "EmbedSettings", lambda: small)
    monkeypatch.setattr(fitting, "TrainingSettings", lambda: TrainingSettings(max_steps=1))
    monkeypatch.setattr(saved_runs, "MAX_PROCESSES", 1)


@pytest.mark.slow
@pytest.mark.usefixtures("_tiny_sets")
def test_the_benchmark_has_every_method_on_both_sets(command):
    command("bench rank")
    table = pd.read_csv("bench-rank.csv").set_index(["set", "method"])
    for name in ("asap", "asap, held out", "crowdwsa"):
        assert list(table.loc[name].index) == list(bench.RANK.methods)
    assert list(table.loc[CLAIMS, "verdict"]) == ["not reproduced"]


@pytest.mark.slow
@pytest.mark.long
@pytest.mark.usefixtures("_tiny_sets")
def test_the_papers_benchmark_has_every_system_and_draws_its_curves(command, tmp_path):
    command("bench rank --paper")
    table = pd.read_csv("bench-rank-paper.csv").set_index(["set", "method"])
    assert list(table.loc["asap"].index) == [system.label for system in paper.SYSTEMS]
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
    assert paper.gain_over("cnn", runs)["verdict"] == verdict
