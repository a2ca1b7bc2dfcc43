import pandas as pd
import pytest
from parsel import Selector

import crowdvoice
from crowdvoice.bench import rank as bench
from crowdvoice.bench import rank_sets
from crowdvoice.core.settings import EmbedSettings, TrainingSettings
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


@pytest.mark.parametrize("flag", ["", "--paper"])
def test_the_benchmark_has_every_system_and_checks_the_claim(command, monkeypatch, flag):
    answers = prepared(make_reviews(items=2, each=8))
    judgements = answers[["review_id"]].assign(
        quality=answers["text"].str.len(), is_held_out=answers["item_id"] == "item0"
    )
    for name, measure in (("asap", "top_scores"), ("crowdwsa", "top_answer")):
        data = rank_sets.AnswerSet(
            name, answers, judgements, getattr(rank_sets, f"measure_{measure}")
        )
        monkeypatch.setattr(bench, f"load_{name}", lambda mirror, data=data: data)
    monkeypatch.setattr(bench, "SEEDS", {"paper": 1})
    monkeypatch.setattr(bench, "EmbedSettings", lambda: EmbedSettings(dimensions=8, epochs=1))
    monkeypatch.setattr(bench, "TrainingSettings", lambda: TrainingSettings(max_steps=1))
    command(f"bench rank {flag} --out table.csv")
    table = pd.read_csv("table.csv")
    assert set(table["method"]) > set(bench.PAPER_SYSTEMS if flag else bench.RANK.methods)
    assert table.set_index("method")["holds"]["paper over cnn"] == "no"
