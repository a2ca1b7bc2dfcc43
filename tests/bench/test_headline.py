import pandas as pd
import pytest

import crowdvoice
from crowdvoice.bench import classifiers, fitting, saved_runs
from crowdvoice.bench.headline import paper, sets
from crowdvoice.bench.headline import suite as bench
from crowdvoice.config.stages import EmbedSettings, TrainingSettings
from tests.support import make_titled, prepared

TITLED, UNSEEN = make_titled(40), make_titled(20, seed=1)
SMALL = EmbedSettings(dimensions=8, epochs=1)


def test_the_protocol_keeps_written_titles_over_long_bodies_that_training_lacks():
    bodies = [f"Lamp {n} " + "is bright " * 8 for n in range(4)]
    training = crowdvoice.read(pd.DataFrame({"title": "Good", "text": bodies[:1]}))
    titles = ["Seen", "Five Stars", "Lamp 2 is", "New", "Short"]
    test = crowdvoice.read(pd.DataFrame({"title": titles, "text": [*bodies, "Too short."]}))
    assert list(sets.TitleSet.of("set", training, test).test["title"]) == ["New"]


@pytest.fixture
def _tiny_sets(monkeypatch):
    sides = prepared(TITLED.assign(domain="devices")), prepared(UNSEEN[:6])
    for name in ("English", "Chinese"):
        data = sets.TitleSet(name, *sides)
        monkeypatch.setattr(sets, f"load_{name.lower()}", lambda mirror, data=data: data)
        monkeypatch.setattr(classifiers, f"{name.lower()}_judge", lambda *_: judge_by_praise)
    monkeypatch.setattr(fitting, "ENCODER", "word2vec")
    monkeypatch.setattr(fitting, "TrainingSettings", lambda: TrainingSettings(max_steps=2))
    monkeypatch.setattr(fitting, "EmbedSettings", lambda: SMALL)
    monkeypatch.setattr(saved_runs, "MAX_PROCESSES", 1)
    monkeypatch.setattr("crowdvoice.models.headline.base.REVIEWS_FOR_STOCK", 2)


@pytest.mark.slow
@pytest.mark.usefixtures("_tiny_sets", "tiny_t5")
@pytest.mark.long
def test_the_benchmark_has_every_method(command, monkeypatch):
    monkeypatch.setattr(paper, "SEEDS", 1)
    monkeypatch.setattr(paper, "CURES", ())
    assert "The paper's claims" in command("bench headline")
    methods = pd.read_csv("bench-headline.csv").set_index(["set", "method"]).loc["English"]
    assert set(bench.HEADLINE.methods) < set(methods.index.str.extract(r"(\w+)")[0])
    assert methods.loc["people's titles", ["rouge1", "against_stars"]].tolist() == [100, 0]
    assert methods.loc["phrase (default)", "rouge1"] > methods.loc["first sentence", "rouge1"]


@pytest.mark.slow
@pytest.mark.long
@pytest.mark.usefixtures("_tiny_sets")
def test_the_papers_benchmark_has_every_variant_and_a_curve(command, monkeypatch, tmp_path):
    monkeypatch.setattr(paper, "SEEDS", 2)
    command("bench headline --paper")
    table = pd.read_csv("bench-headline-paper.csv").set_index("set")
    networks = table.loc["English: the paper's networks"]
    assert (len(networks), len(table.loc["Chinese: the paper's networks"])) == (12, 6)
    assert networks["method"].iloc[-1] == "first sentence, always positive"
    assert networks["rougeL sd"].max() > 0
    assert list(table.loc["English, by lambda", "lambda"]) == [0.2, 0.4, 0.6, 0.8, 1]
    assert '"text":"English, by lambda"' in (tmp_path / "bench-headline-paper.html").read_text()


def judge_by_praise(texts):
    return pd.Series(texts).str.contains("great|lovely", case=False).to_numpy()


@pytest.mark.parametrize(("spread", "holding"), [(0.1, [0, 2, 4]), (2, [])])
def test_a_claim_holds_only_at_its_full_size_and_beyond_the_spread(spread, holding):
    labels = [system.label for system in (*paper.VARIANTS, *paper.SWEEP)]
    scores = dict.fromkeys(labels, 10.0) | {paper.GATES: 10.5, paper.PAPER: 11.5}
    runs = [
        {"method": label, "rougeL": score + noise, "accuracy": 90.0}
        for label, score in scores.items()
        for noise in (-spread, spread)
    ]
    claims = pd.DataFrame(paper.check_claims(pd.DataFrame(runs)))
    assert list(claims["measured"][:5]) == pytest.approx([15, 5, 9.52, 0, 0.8])
    assert list(claims.index[claims["verdict"] == "reproduced"]) == holding
