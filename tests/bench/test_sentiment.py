from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest

import crowdvoice
from crowdvoice.bench import fitting
from crowdvoice.bench.fitting import System
from crowdvoice.bench.sentiment import sets
from crowdvoice.bench.sentiment import suite as bench
from crowdvoice.bench.sentiment.claims import against_rivals, against_single_sources
from crowdvoice.bench.sentiment.trials import FEATURES, SENTIMENT
from crowdvoice.config.stages import EmbedSettings, TrainingSettings
from tests.support import make_opinions, prepared

SMALL = EmbedSettings(dimensions=8, epochs=1)
RIVALS = [rival.method for rival in bench.RIVALS]


@pytest.fixture
def _tiny_sets(monkeypatch):
    """Two domains of blitzer, and no others."""
    rows = prepared(pd.concat(make_opinions(name, 60) for name in ("books", "dvd")))
    for name in ("blitzer", "skytrax", "shopping"):
        data = sets.DomainSet(name, rows if name == "blitzer" else rows[:0], rows[:0])
        monkeypatch.setattr(sets, f"load_{name}", lambda mirror, data=data: data)
    monkeypatch.setattr(fitting, "TrainingSettings", lambda: TrainingSettings(max_steps=2))
    monkeypatch.setattr(fitting, "EmbedSettings", lambda: SMALL)
    monkeypatch.setattr("crowdvoice.models.sentiment.paper.method.STEPS_A_TEMPERATURE", 1)


@pytest.mark.slow
@pytest.mark.usefixtures("_tiny_sets")
def test_the_benchmark_has_every_method_but_the_slow_rivals(command, monkeypatch, tiny_bert):
    monkeypatch.setattr(fitting, "ENCODER", str(tiny_bert))
    assert "The paper's claims" in command("bench sentiment")
    table = pd.read_csv("bench-sentiment.csv").set_index("method")
    assert set(SENTIMENT.methods) - set(table.index) == {"single", *RIVALS}
    assert table.loc["majority", ["books", "dvd", "balanced at 90%"]].tolist() == [50, 50, 50]
    assert table.loc["majority", "mean se"] == pytest.approx(50 / 120**0.5, abs=0.05)
    assert table.loc["paper", "mean"] == table.loc["single source, mean", "mean"] > 80
    assert set(table["verdict"].dropna()) == {"not reproduced"}


@pytest.mark.slow
@pytest.mark.long
@pytest.mark.usefixtures("_tiny_sets")
def test_the_papers_benchmark_resumes_and_has_its_rivals_on_both_sets(command, monkeypatch):
    blitzer = sets.load_blitzer(None)
    skytrax = replace(blitzer, name="skytrax")
    small = {"iddiwp": {"sweeps": 2}}
    monkeypatch.setattr(
        bench, "RIVALS", [System(x, x, small.get(x, {"hidden": 4})) for x in RIVALS]
    )
    monkeypatch.setattr(bench, "SEEDS", 1)
    monkeypatch.setattr(sets, "load_skytrax", Mock(side_effect=[OSError, skytrax]))
    monkeypatch.setattr(bench, "_measure", measure := Mock(wraps=bench._measure))
    with pytest.raises(OSError):
        crowdvoice.benchmark("sentiment", paper=True)
    first_half = measure.call_count
    command("bench sentiment --paper")
    assert measure.call_count == 2 * first_half
    table = pd.read_csv("bench-sentiment-paper.csv").dropna(subset="books")
    for name in ("blitzer", "skytrax"):
        assert {"paper (SR)", "from dvd", *RIVALS} < set(table["method"][table["set"] == name])
    assert "pblm" in Path("bench-sentiment-paper.html").read_text()


def test_a_spread_is_over_the_seeds_and_not_over_the_targets():
    runs = pd.DataFrame(
        {"method": "paper", "target": target, "seed": seed, "mean": start + seed, "mean se": 1.0}
        for target, start in (("books", 60), ("dvd", 80))
        for seed in range(3)
    )
    row = bench.summarise(runs, paper=True).iloc[0]
    assert row[["mean", "mean sd", "books", "books sd"]].tolist() == [71, 1, 61, 1]


def test_a_claim_is_judged_with_the_same_features_and_against_every_rival():
    others = dict.fromkeys(["dwhc", "cpmda", "from a", *RIVALS], 70)
    scores = {**others, "paper": 80, "paper (SR)": 80, "from a (SR)": 80, "dwhc (SR)": 79}
    ours = dict.fromkeys(["equal", "repaired", "tfidf", "majority"], 99)
    runs = pd.DataFrame(
        {"set": name, "target": target, "method": method, "mean": mean}
        for name in ("blitzer", "skytrax")
        for target in range(4)
        for method, mean in {**scores, **ours, "man": 78 + target}.items()
    )
    claims = [*against_single_sources(runs), *against_rivals(runs)]
    failed = {x["method"]: x["measured"] for x in claims if x["verdict"] == "not reproduced"}
    assert failed == {
        **{f"{x}, {name}: targets above man": 2 for x in FEATURES for name in set(runs["set"])},
        "ae-scl-sr, blitzer: most points above a source": 0,
        "ae-scl-sr, blitzer: targets above every source": 0,
        "ae-scl-sr, blitzer: mean points above dwhc": 1,
    }
