import sys
from pathlib import Path

import pandas as pd
import pytest

import crowdvoice
from crowdvoice.bench import fitting, saved_runs
from crowdvoice.bench.digest import measures, paper, sets
from crowdvoice.bench.digest import suite as bench
from crowdvoice.bench.digest.paper import HUMAN, verdicts
from crowdvoice.bench.digest.peers import oracle
from crowdvoice.config.stages import EmbedSettings, TrainingSettings
from crowdvoice.models.digest.references import SUMMARIES
from tests.support import make_reviews

LABELS = [system.label for system in paper.SYSTEMS]


def tiny_set(path):
    """One item, whose reference is its first review."""
    name = f"{path.parent.name} {path.stem}"
    reviews = crowdvoice.read(make_reviews(items=1, each=4, domain=name).assign(item_id=name))
    return reviews, {name: [reviews["text"].iloc[0]]}


@pytest.fixture
def _tiny_sets(monkeypatch):
    monkeypatch.setattr(sets, "download", lambda name, mirror: Path(name))
    monkeypatch.setattr(sets, "read_summary_set", tiny_set)
    monkeypatch.setattr(fitting, "EmbedSettings", lambda: EmbedSettings(dimensions=8, epochs=1))
    monkeypatch.setattr(fitting, "TrainingSettings", lambda: TrainingSettings(max_steps=2))
    monkeypatch.setattr(measures, "find_complaints", lambda said: {s for s in said if "awful" in s})
    monkeypatch.setattr(saved_runs, "MAX_PROCESSES", 1)
    monkeypatch.setattr(bench, "SEEDS", {"random": 3})
    monkeypatch.setattr(paper, "FOLDS", 2)
    monkeypatch.setattr(paper, "RATIOS", (0.1, 0.2))


@pytest.mark.slow
@pytest.mark.usefixtures("_tiny_sets")
@pytest.mark.long
def test_the_table_has_our_methods_and_the_oracle_finds_the_references(command):
    assert "copycat/test" in command("bench digest")
    table = pd.read_csv("bench-digest.csv").set_index(["set", "method"]).loc["copycat/test"]
    assert set(table.index) == {*bench.DIGEST.methods, "sumy", "oracle"} - set(bench.RIVALS)
    assert table.loc["oracle", "rouge1"] == 100
    assert table["rouge1"].drop("oracle").max() < 100
    self_taught = pd.read_csv("bench-digest.csv").dropna(subset="worst seed")
    assert list(self_taught["method"]) == list(bench.SELF_TAUGHT) * len(sets.WHOLES)


@pytest.mark.slow
@pytest.mark.long
@pytest.mark.usefixtures("_tiny_sets")
def test_the_papers_experiment_resumes_and_writes_its_table_and_plots(command, monkeypatch):
    fit, fitted, summarised, stops = fitting.System.fit, [], set(), [len(LABELS) + 2]

    def watched_fit(system, capability, labelled, unlabelled, context):
        if len(fitted) in stops:
            stops.clear()
            raise KeyboardInterrupt
        fitted.append((context.seed, system.label))
        items = context.request.upstream[SUMMARIES]["item_id"]
        summarised.update((context.seed, item) for item in items if "test" in item)
        return fit(system, capability, labelled, unlabelled, context)

    monkeypatch.setattr(fitting.System, "fit", watched_fit)
    command("bench digest --paper")
    assert not stops and not Path("bench-digest-paper.csv").exists()
    command("bench digest --paper")

    assert fitted == [(fold, label) for fold in (0, 1) for label in LABELS]
    assert summarised == {(0, "yelp test"), (1, "copycat test")}, "only the other fold's item"
    assert set(bench.RIVALS) < {system.method for system in paper.SYSTEMS}
    table = pd.read_csv("bench-digest-paper.csv").set_index("set")
    assert list(table.loc["Mean over the ratios", "method"]) == [*LABELS, HUMAN]
    rows = table.loc["At each ratio K"]
    assert list(rows["method"]) == 2 * LABELS and rows["ASR sd"].notna().all()
    mean = rows[["rouge1", "rouge2", "rougeL"]].mean(axis=1)
    assert list(rows["ASR"]) == pytest.approx(list(mean), abs=0.02)
    page = Path("bench-digest-paper.html").read_text("utf-8")
    assert page.count('class="plotly-graph-div"') == 7 and "DQN-RNN" in page


def test_a_claim_needs_a_lead_that_is_clear_of_the_folds_noise():
    leads = {"ASRL": [2, 2.2, 1.8], "REAPER": [1, 1.1, 0.9], "SOSML": [3, -2, 2]}
    leads |= {"DQN-RNN": [-0.5, -0.4, -0.6], "phase 1 alone": [-1, -1, -1], "TP-CCI": [0, 0, 0]}
    runs = pd.DataFrame(
        {"method": label, "fold": fold, "K": ratio, "ASR": 9 * fold - lead}
        | {"intensity": ratio + (label == "TP-CCI") * (ratio > 0.1), "highest": 1}
        for label in [*LABELS, HUMAN]
        for fold, lead in enumerate(leads.get(label, [5, 5, 5]))
        for ratio in (0.1, 0.2)
    )
    found = pd.DataFrame(verdicts(runs))
    assert list(found["measured"][:-1]) == pytest.approx([5, 1, 1, -0.5, -1, 6, 0, 0, 0.5, 1.1])
    assert list(found.index[found["verdict"] == "reproduced"]) == [0, 1, 3, 5, 8, 9]


def test_without_sumy_a_benchmark_names_the_extra_before_it_starts(monkeypatch):
    monkeypatch.setitem(sys.modules, "sumy", None)
    with pytest.raises(crowdvoice.UserError, match="Install the extra `bench`"):
        crowdvoice.benchmark("digest", mirror="nowhere")


def test_the_oracle_keeps_to_the_limit():
    sentences = ["the lid leaks badly", "the lid leaks", "fast delivery"]
    assert oracle(sentences, ["the lid leaks badly"], words=3) == ["the lid leaks"]


def test_the_readability_measures():
    praise, complaint = "The screen is great.", "But the strap is awful."
    assert measures.dangling_share([[praise, complaint], [praise, "Butter melts."]]) == 0.25
    assert measures.complaint_gap([praise], [praise, complaint], {complaint}) == 0.5
    assert measures.most_similar_pair([praise, complaint], []) == 0
    assert measures.most_similar_pair([praise, "Great screen!"], [complaint]) == pytest.approx(1)
