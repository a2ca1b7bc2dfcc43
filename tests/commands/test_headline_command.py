import pandas as pd
import pytest

import crowdvoice
from crowdvoice.api import one_shot
from crowdvoice.bench import headline as bench
from crowdvoice.bench import headline_ablations as ablations
from crowdvoice.bench import headline_judges, headline_sets, headline_trials
from crowdvoice.core.settings import EmbedSettings, TrainingSettings
from crowdvoice.models import resuming
from crowdvoice.models.descent import Descent
from crowdvoice.models.vectors import train_vectors
from tests.support import add, configure, make_titled, prepared, published, run_stages

TITLED, UNSEEN = make_titled(40), make_titled(20, seed=1)
SMALL = EmbedSettings(dimensions=8, epochs=1)


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(
        one_shot, "train_vectors", lambda rows, _, seed: train_vectors(rows, SMALL, seed)
    )


def headline(rows, **arguments):
    return crowdvoice.headline(rows, encoder="word2vec", **arguments)


def test_with_no_titles_it_answers_and_says_that_it_generated_them(command, tmp_path):
    (tmp_path / "few.txt").write_text("We flew in May. A wonderful crew.\n昨天到的。质量很差。\n")
    assert "These headlines are generated" in command("headline few.txt --encoder word2vec")
    command("headline few.txt --encoder word2vec --out out.csv")
    written = pd.read_csv("out.csv")
    assert list(written) == ["review_id", "headline", "sentiment"]
    assert written.to_numpy()[:, 1:].tolist() == [
        ["A wonderful crew", "positive"],
        ["质量很差", "negative"],
    ]


def test_the_files_titles_and_ratings_change_nothing():
    scrambled = UNSEEN.assign(title="Went to the shop", rating=6 - UNSEEN["rating"])
    given = UNSEEN, scrambled, UNSEEN[["text", "language"]]
    first, *others = (headline(rows, train=TITLED).drop(columns="review_id") for rows in given)
    assert all(first.equals(other) for other in others)
    assert list(first["headline"].str.lower().str.removeprefix("a ")) == list(
        UNSEEN["title"].str.lower()
    )


def test_every_input_row_has_a_row_in_its_place():
    result = headline(
        pd.DataFrame({"id": list("dcba"), "text": ["Awful.", "", "Lovely!", "Awful."]})
    )
    assert list(result["review_id"]) == list("dcba")
    assert list(result["headline"].fillna("")) == ["Awful", "", "Lovely", "Awful"]


def test_the_papers_method_says_that_it_needs_titles():
    with pytest.raises(crowdvoice.UserError, match="Give some with --train"):
        headline(TITLED, method="paper")


def test_a_stage_that_was_interrupted_resumes_and_leaves_its_curves(workspace, monkeypatch, caplog):
    caplog.set_level("INFO")
    paper = {"steps": 25, "hidden": 4}
    configure(workspace, headline={"methods": ["paper"], "paper": paper})
    add(workspace, TITLED)
    with monkeypatch.context() as patch:
        patch.setattr(resuming, "SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(Descent, "_scale_rate", interrupt_below_half)
        with pytest.raises(KeyboardInterrupt):
            run_stages(workspace)
    run_stages(workspace)
    assert "resuming after step 10" in caplog.text
    assert not workspace.progress("headline").exists()
    curve = pd.read_csv(workspace.losses("headline") / "paper-attention-network-validation.csv")
    assert list(curve["step"]) == [10, 20, 25]
    assert curve["loss"].is_monotonic_decreasing
    assert len(published(workspace, "headline")) == len(TITLED)
    assert len(crowdvoice.headline(UNSEEN, workspace=workspace.root)) == len(UNSEEN)


def interrupt_below_half(descent, share):
    if share < 0.5:
        raise KeyboardInterrupt


def test_the_protocol_keeps_written_titles_over_long_bodies_that_training_lacks():
    bodies = [f"Lamp {n} " + "is bright " * 8 for n in range(4)]
    training = crowdvoice.read(pd.DataFrame({"title": "Good", "text": bodies[:1]}))
    titles = ["Seen", "Five Stars", "Lamp 2 is", "New", "Short"]
    test = crowdvoice.read(pd.DataFrame({"title": titles, "text": [*bodies, "Too short."]}))
    assert list(headline_sets.TitleSet.of("set", training, test).test["title"]) == ["New"]


def test_the_benchmark_has_every_method_and_variant(command, monkeypatch, tiny_t5):
    sides = prepared(TITLED.assign(domain="devices")), prepared(UNSEEN[:6])
    for name in ("English", "Chinese"):
        data = headline_sets.TitleSet(name, *sides)
        monkeypatch.setattr(headline_sets, f"load_{name.lower()}", lambda mirror, data=data: data)
        monkeypatch.setattr(headline_judges, f"{name.lower()}_judge", lambda *_: judge_by_praise)
    monkeypatch.setattr(headline_trials, "ENCODER", "word2vec")
    monkeypatch.setattr(headline_trials, "TrainingSettings", lambda: TrainingSettings(max_steps=2))
    monkeypatch.setattr(bench, "EmbedSettings", lambda: SMALL)
    monkeypatch.setattr(ablations, "MAX_PROCESSES", 1)
    monkeypatch.setattr(ablations, "SEEDS", 2)
    monkeypatch.setattr("crowdvoice.models.headline.base.REVIEWS_FOR_STOCK", 2)
    assert "The paper's claims" in command("bench headline")
    table = pd.read_csv("bench-headline.csv").set_index(["set", "method"])
    methods, networks = table.loc["English"], table.loc["English: the paper's networks"]
    assert set(headline_trials.HEADLINE.methods) < set(methods.index.str.extract(r"(\w+)")[0])
    assert methods.loc["people's titles", ["rouge1", "against_stars"]].tolist() == [100, 0]
    assert methods.loc["phrase (default)", "rouge1"] > methods.loc["first sentence", "rouge1"]
    assert len(networks) == 11
    assert networks["rougeL sd"].max() > 0


def judge_by_praise(texts):
    return pd.Series(texts).str.contains("great|lovely", case=False).to_numpy()


def test_a_claim_holds_only_at_its_full_size():
    labels = [trial.label for trial in (*ablations.VARIANTS, *ablations.SWEEP)]
    scores = dict.fromkeys(labels, 10.0) | {ablations.GATES: 10.5, ablations.PAPER: 11.5}
    runs = pd.DataFrame({"method": list(scores), "rougeL": scores.values(), "accuracy": 90.0})
    claims = pd.DataFrame(ablations.check_claims(runs))
    assert list(claims["measured"]) == pytest.approx([15, 5, 9.524, 0, 0.8], abs=0.001)
    assert list(claims["holds"]) == ["yes", "no", "yes", "no", "yes"]
