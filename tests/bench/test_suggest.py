import pandas as pd
import pytest

import crowdvoice
from crowdvoice.bench import fitting, saved_runs
from crowdvoice.bench.suggest import drafts, judges, sets
from crowdvoice.bench.suggest import suite as bench
from crowdvoice.config.stages import EmbedSettings
from tests.support import make_comments


@pytest.fixture
def _tiny_sets(monkeypatch, tiny_critics):
    rows = crowdvoice.read(make_comments(works=3, each=60))
    for name in ("English", "Chinese"):
        data = sets.CommentSet.of(name, rows)
        monkeypatch.setattr(sets, f"load_{name.lower()}", lambda mirror, data=data: data)
    tiny = {"hidden": 8, "steps": 10}
    budgets = {x: tiny | {"rounds": 1, "rollouts": 1} for x in ("paper", "seqgan", "sentigan")}
    budgets |= {"seq2seq": tiny, "likelihood": tiny}
    monkeypatch.setattr(drafts, "FULL_BUDGETS", budgets)
    monkeypatch.setattr(bench, "DRAWS", 2)
    monkeypatch.setattr(bench, "CHINESE_NETWORKS", ())
    monkeypatch.setattr(drafts, "TEMPERATURES", (1.0, 0.6))
    monkeypatch.setattr(drafts, "DRAFTS_A_GRADE", 9)
    monkeypatch.setattr(saved_runs, "MAX_PROCESSES", 1)
    monkeypatch.setattr(fitting, "EmbedSettings", lambda: EmbedSettings(dimensions=16, epochs=2))
    monkeypatch.setattr(judges, "PAIRS", 5)
    monkeypatch.setattr(judges, "Gpt2", lambda: None)


@pytest.mark.slow
@pytest.mark.usefixtures("_tiny_sets")
@pytest.mark.long
def test_the_benchmark_has_every_method_beside_real_comments(command, monkeypatch):
    monkeypatch.setattr(bench, "DRAWS", 1)
    monkeypatch.setattr(bench, "RESEEDED", ("mosaic",))
    monkeypatch.setattr(bench, "SEEDS", 2)
    assert "diversity rises with the grade" in command("bench suggest")
    table = pd.read_csv("bench-suggest.csv").set_index(["set", "method"]).loc["English"]
    assert set(drafts.SUGGEST.methods) < set(table.index.str.extract(r"(\w+)")[0])
    assert table.loc["mosaic", "grade"] > table.loc["seq2seq", "grade"]
    assert table.loc["mosaic", "copies %"] == 0
    assert "mosaic" in set(pd.read_csv("bench-suggest.csv").dropna(subset="grade sd")["method"])


@pytest.mark.slow
@pytest.mark.long
@pytest.mark.usefixtures("_tiny_sets")
def test_the_papers_benchmark_has_a_spread_over_draws_and_curves(command, tmp_path):
    assert "not testable on public data" in command("bench suggest --paper")
    table = pd.read_csv("bench-suggest-paper.csv").set_index(["set", "method"])
    measures, swept = table.loc["English: the paper's measures"], "English, by temperature"
    networks = "paper", *drafts.RIVALS, "likelihood at 1.0", "likelihood at 0.6"
    assert set(measures.index) == {"real comments", *networks}
    assert (measures["trigram sd"] > 0).all()
    assert list(table.loc[swept].loc["likelihood", "temperature"]) == [1.0, 0.6]
    page = (tmp_path / "bench-suggest-paper.html").read_text()
    assert f'"text":"{swept}"' in page and '"text":"English, by grade"' in page


@pytest.mark.parametrize(("gap", "verdict"), [(0.001, "not reproduced"), (0.1, "reproduced")])
def test_a_claim_needs_a_gap_larger_than_the_spread(gap, verdict):
    def draw(method, noise):
        lead = gap * (method == "paper") + noise
        higher = dict.fromkeys(["rouge1", "rouge2", "rougeL", "diversity L"], lead)
        by_grade = {f"L in grade {grade}": grade * gap + noise for grade in (1, 2, 3)}
        return {"method": method, "trigram": -lead, **higher, **by_grade}

    runs = [draw(x, noise) for x in ("paper", *drafts.RIVALS) for noise in (0, 0.01)]
    verdicts = [row["verdict"] for row in bench.check_claims(pd.DataFrame(runs))]
    assert verdicts == [verdict] * 6 + ["not testable on public data"]
