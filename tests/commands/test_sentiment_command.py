import pandas as pd
import pytest
from parsel import Selector

import crowdvoice
from crowdvoice import UserError
from crowdvoice.api import one_shot
from crowdvoice.bench import sentiment as bench
from crowdvoice.bench import sentiment_sets, sentiment_trials
from crowdvoice.core.settings import EmbedSettings, TrainingSettings
from crowdvoice.models.encoders import checkpoints
from crowdvoice.models.sentiment.ensemble import annealing
from crowdvoice.models.vectors import train_vectors
from tests.support import add, configure, make_opinions, prepared, published, run_stages

BOOKS, SEATS = make_opinions("books", 80), make_opinions("seats", 120)
SMALL = EmbedSettings(dimensions=8, epochs=1)


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(
        one_shot, "train_vectors", lambda rows, _, seed: train_vectors(rows, SMALL, seed)
    )
    monkeypatch.setattr(annealing, "STEPS_A_TEMPERATURE", 1)


def sentiment(rows, **arguments):
    return crowdvoice.sentiment(rows, **{"encoder": "word2vec", **arguments})


@pytest.mark.parametrize("method", ["adapted", "paper"])
def test_scrambling_the_targets_ratings_and_labels_changes_nothing(method):
    scrambled = SEATS.assign(
        rating=SEATS["rating"].sample(frac=1, random_state=0).to_numpy(), label=[0, 1, 1] * 40
    )
    given = SEATS, scrambled, SEATS[["domain", "text"]]
    first, *others = (sentiment(rows, method=method, train=BOOKS) for rows in given)
    assert all(first.equals(other) for other in others)
    assert ((first["sentiment"] == "positive") == (SEATS["rating"] == 5)).mean() > 0.9


def test_with_no_labels_it_answers_and_names_its_method(command, tmp_path):
    (tmp_path / "few.txt").write_text("A wonderful, friendly crew.\n服务很差，非常失望。\n")
    printed = command("sentiment few.txt --encoder word2vec --out out.csv")
    assert "1 positive, 1 negative, by the method adapted" in printed
    assert list(pd.read_csv("out.csv")["sentiment"]) == ["positive", "negative"]


def test_every_input_row_has_a_row_in_its_place():
    texts = ["Awful.", "", "Lovely!", "Awful."]
    result = sentiment(pd.DataFrame({"id": list("dcba"), "text": texts}))
    assert list(result["review_id"]) == list("dcba")
    assert list(result["sentiment"].fillna("")) == ["negative", "", "positive", "negative"]


def test_each_training_file_is_a_source_and_each_map_finds_its_file(tmp_path):
    paths = [tmp_path / "novels.csv", tmp_path / "hats.csv"]
    for path in paths:
        rows = make_opinions(path.stem, 60).drop(columns="domain")
        rows.rename(columns={"rating": "Verdict"}).to_csv(path, index=False)
    target = SEATS[["text"]].rename(columns={"text": "Said"})
    mapping = {"text": "Said", "rating": "Verdict"}
    result = sentiment(target, train=paths, mapping=mapping, domain="flights")
    weights = result.attrs["source_weights"]["flights"]
    assert {"novels", "hats"} < set(weights)
    assert sum(weights.values()) == pytest.approx(1, abs=0.01)
    with pytest.raises(UserError, match="no column 'Nowhere'"):
        sentiment(target, train=paths, mapping=mapping | {"title": "Nowhere"})


def test_an_encoder_that_cannot_be_had_gives_way_unless_it_was_asked_for(monkeypatch, caplog):
    monkeypatch.setitem(checkpoints.PINNED, "en", checkpoints.Checkpoint("no/model", "0" * 40))
    assert sentiment(SEATS, encoder=None).equals(sentiment(SEATS))
    assert "Going on with word2vec" in caplog.text
    with pytest.raises(crowdvoice.CrowdvoiceError, match="Could not download the encoder no/model"):
        sentiment(SEATS, encoder="auto")
    with pytest.raises(UserError, match=r"has no config\.json"):
        sentiment(SEATS, encoder="wordtovec")


def test_the_report_shows_the_sources_and_the_review_at_odds_with_its_stars(workspace):
    odd = {"domain": "books", "text": "It was awful, terrible, useless and horrible.", "rating": 5}
    configure(workspace, sentiment={"methods": ["adapted"]})
    add(workspace, pd.concat([make_opinions("books", 200), pd.DataFrame([odd])]))
    add(workspace, make_opinions("seats", 200)[["domain", "text"]])
    run_stages(workspace)
    assert len(published(workspace, "sentiment")) == len(published(workspace, "reviews"))
    books, seats = Selector(workspace.report.read_text()).css(".panel.sentiment")
    assert odd["text"] in books.css(".disagreements p::text").getall()
    assert {"books", "its own text"} < set(seats.css(".sources span::text").getall())


def test_a_store_with_no_labels_is_served_and_the_other_methods_say_why_not(workspace):
    configure(workspace, sentiment={"methods": ["adapted", "paper"]})
    add(workspace, SEATS[["text"]])
    run_stages(workspace)
    standing = crowdvoice.status(workspace.root)["capabilities"]["sentiment"]
    assert standing["champion"] == "adapted"
    assert "both positive and negative" in standing["leaderboard"][-1]["verdict"]


def test_the_benchmark_has_every_method_and_checks_the_claims(command, monkeypatch, tiny_bert):
    rows = prepared(pd.concat(make_opinions(name, 60) for name in ("books", "dvd")))
    for loader in ("blitzer", "skytrax", "shopping"):
        data = sentiment_sets.DomainSet(loader, rows if loader == "blitzer" else rows[:0], rows[:0])
        monkeypatch.setattr(sentiment_sets, f"load_{loader}", lambda mirror, data=data: data)
    monkeypatch.setattr(sentiment_trials, "ENCODER", str(tiny_bert))
    monkeypatch.setattr(sentiment_trials, "TrainingSettings", lambda: TrainingSettings(max_steps=2))
    monkeypatch.setattr(bench, "EmbedSettings", lambda: SMALL)
    assert "The paper's claims" in command("bench sentiment")
    table = pd.read_csv("bench-sentiment.csv").set_index("method")
    assert set(sentiment_trials.SENTIMENT.methods) - set(table.index) == {"single"}
    assert table.loc["majority", ["books", "dvd", "balanced at 90%"]].tolist() == [50, 50, 50]
    assert table.loc["paper", "mean"] == table.loc["single source, mean", "mean"] > 80
    assert set(table["holds"].dropna()) == {"no"}
