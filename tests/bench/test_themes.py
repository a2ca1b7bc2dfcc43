import pandas as pd
import pytest

from crowdvoice.bench import fitting
from crowdvoice.bench.themes import audit, peers
from crowdvoice.bench.themes import suite as bench
from crowdvoice.config.stages import EmbedSettings
from tests.support import make_reviews, prepared


@pytest.mark.slow
def test_the_benchmark(command, monkeypatch):
    aspects = ["battery", "screen", "price"] * 10
    segments = prepared(
        {"text": [f"The {aspect} was fine, {n}" for n, aspect in enumerate(aspects)]}
    )
    monkeypatch.setattr(
        bench, "load_segments", lambda name, mirror: segments.assign(aspect=aspects)
    )
    monkeypatch.setattr(bench, "load_reviews", lambda name, mirror: prepared(make_reviews()))
    monkeypatch.setattr(fitting, "EmbedSettings", lambda: EmbedSettings(dimensions=8, epochs=1))
    monkeypatch.setattr(peers, "find_spec", lambda name: None)
    monkeypatch.setattr(fitting, "ENCODER", "word2vec")
    for name, value in {"DOMAINS": ["one"], "SEEDS": 1, "SHUFFLES": 2}.items():
        monkeypatch.setattr(bench, name, value)
    command("bench themes")
    table = pd.read_csv("bench-themes.csv").set_index("method")
    assert table.loc["subjects", "mean"] == 1
    assert table["mean"].count() == 6
    assert table["percent"].count() == 6
    assert table.loc["with no verdict", "percent"] == 100


def test_the_audit_counts_a_changed_mention_as_wrong():
    verdicts = pd.read_json(audit.VERDICTS, lines=True, dtype={"review_id": str})
    right = verdicts[verdicts["verdict"] == "right"].drop(columns="verdict")
    changed = right[:4].assign(theme=["other", *right["theme"][1:4]])
    wrong = verdicts[verdicts["verdict"] != "right"][:4]
    rows = audit.audit({"changed": changed, "wrong": wrong})
    assert [row["percent"] for row in rows] == [75, 0, 37.5, 12.5]
