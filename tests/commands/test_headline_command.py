import pandas as pd
import pytest

import crowdvoice
from crowdvoice.api import fitter
from crowdvoice.config.stages import EmbedSettings
from crowdvoice.models.encoders.word_vectors import train_vectors
from crowdvoice.models.training import checkpoints
from crowdvoice.models.training.trainer import Trainer
from tests.support import add, configure, make_titled, published, run_stages

TITLED, UNSEEN = make_titled(40), make_titled(20, seed=1)
SMALL = EmbedSettings(dimensions=8, epochs=1)


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(
        fitter, "train_vectors", lambda rows, _, seed: train_vectors(rows, SMALL, seed)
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_stage_that_was_interrupted_resumes_and_leaves_its_curves(workspace, monkeypatch, caplog):
    caplog.set_level("INFO")
    paper = {"steps": 25, "hidden": 4}
    configure(workspace, headline={"methods": ["paper"], "paper": paper})
    add(workspace, TITLED)
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(Trainer, "_scale_rate", interrupt_below_half)
        with pytest.raises(KeyboardInterrupt):
            run_stages(workspace, capabilities=["headline"])
    run_stages(workspace, capabilities=["headline"])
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
