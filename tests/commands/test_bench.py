import pandas as pd
import pytest

import crowdvoice
from crowdvoice.bench import digest as bench
from crowdvoice.bench import digest_measures as measures
from crowdvoice.bench.digest_peers import oracle
from crowdvoice.core.settings import EmbedSettings, TrainingSettings
from tests.support import make_reviews


@pytest.fixture
def _tiny_sets(monkeypatch, tmp_path):
    """Each item's reference is its first review."""
    reviews = crowdvoice.read(make_reviews(items=2))
    references = {item: [rows["text"].iloc[0]] for item, rows in reviews.groupby("item_id")}
    monkeypatch.setattr(bench, "download", lambda name, mirror: tmp_path)
    monkeypatch.setattr(bench, "read_summary_set", lambda path: (reviews, references))
    monkeypatch.setattr(bench, "EmbedSettings", lambda: EmbedSettings(dimensions=8, epochs=1))
    monkeypatch.setattr(bench, "TrainingSettings", lambda: TrainingSettings(max_steps=3))
    monkeypatch.setattr(measures, "find_complaints", lambda said: {s for s in said if "awful" in s})
    monkeypatch.setattr(bench, "SEEDS", {"random": 3})
    monkeypatch.setattr(bench, "PAPER_RATIOS", (0.2,))


@pytest.mark.usefixtures("_tiny_sets")
def test_the_table_has_every_method_and_the_oracle_finds_the_references(command):
    assert "copycat/test" in command("bench digest")
    table = pd.read_csv("bench-digest.csv").set_index(["set", "method"]).loc["copycat/test"]
    assert set(table.index) == {*bench.DIGEST.methods, "sumy", "oracle"}
    assert table.loc["oracle", "rouge1"] == 100
    assert table["rouge1"].drop("oracle").max() < 100


@pytest.mark.usefixtures("_tiny_sets")
def test_the_papers_table_has_its_ablations(command):
    command("bench digest --paper")
    table = pd.read_csv("bench-digest-paper.csv")
    assert set(table["method"]) == set(bench.PAPER_SYSTEMS)
    mean = table[["rouge1", "rouge2", "rougeL"]].mean(axis=1)
    assert list(table["ASR"]) == pytest.approx(list(mean), abs=0.02)


def test_the_oracle_keeps_to_the_limit():
    sentences = ["the lid leaks badly", "the lid leaks", "fast delivery"]
    assert oracle(sentences, ["the lid leaks badly"], words=3) == ["the lid leaks"]


def test_the_readability_measures():
    praise, complaint = "The screen is great.", "But the strap is awful."
    assert measures.dangling_share([[praise, complaint], [praise, "Butter melts."]]) == 0.25
    assert measures.complaint_gap([praise], [praise, complaint], {complaint}) == 0.5
    assert measures.most_similar_pair([praise, complaint], []) == 0
    assert measures.most_similar_pair([praise, "Great screen!"], [complaint]) == pytest.approx(1)
