import pandas as pd
import pytest
from parsel import Selector

import crowdvoice
from crowdvoice import UserError
from crowdvoice.api import fitter
from crowdvoice.config.stages import EmbedSettings
from crowdvoice.models.encoders import pretrained as checkpoints
from crowdvoice.models.encoders.word_vectors import train_vectors
from tests.support import add, configure, make_opinions, published, run_stages

BOOKS, SEATS = make_opinions("books", 80), make_opinions("seats", 120)
SMALL = EmbedSettings(dimensions=8, epochs=1)


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(
        fitter, "train_vectors", lambda rows, _, seed: train_vectors(rows, SMALL, seed)
    )
    monkeypatch.setattr("crowdvoice.models.sentiment.paper.method.STEPS_A_TEMPERATURE", 1)


def sentiment(rows, **arguments):
    return crowdvoice.sentiment(rows, **{"encoder": "word2vec", **arguments})


@pytest.mark.slow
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


def test_reviews_in_another_language_move_no_verdict(tiny_bert):
    german = SEATS.assign(text="Sehr gut, " + SEATS["text"], language="de")
    both = pd.concat([SEATS.assign(language="en"), german])
    alone, beside = (sentiment(x, encoder=tiny_bert)["sentiment"] for x in (SEATS, both))
    assert list(beside[: len(SEATS)]) == list(alone)


def test_with_no_download_and_no_labels_real_app_reviews_are_not_all_positive(shared):
    rows = pd.read_csv(shared / "data/bank-apps/app_store_reviews.csv").sample(400, random_state=0)
    said = sentiment(rows[["Comment"]])["sentiment"]
    assert (said[rows["Rating"].to_numpy() == 1].dropna() == "negative").mean() > 0.7


def test_an_encoder_that_cannot_be_had_fails_the_command(monkeypatch):
    monkeypatch.setitem(checkpoints.PINNED, "en", checkpoints.Checkpoint("no/model", "0" * 40))
    with pytest.raises(crowdvoice.CrowdvoiceError, match=r"no/model .*`--encoder word2vec`"):
        sentiment(SEATS, encoder=None)
    with pytest.raises(UserError, match=r"has no config\.json"):
        sentiment(SEATS, encoder="wordtovec")


@pytest.mark.slow
def test_the_report_shows_the_sources_and_the_review_at_odds_with_its_stars(workspace):
    odd = {"domain": "books", "text": "It was awful, terrible, useless and horrible.", "rating": 5}
    configure(workspace, sentiment={"methods": ["adapted"]})
    add(workspace, pd.concat([make_opinions("books", 200), pd.DataFrame([odd])]))
    add(workspace, make_opinions("seats", 200)[["domain", "text"]])
    run_stages(workspace, capabilities=["sentiment"])
    assert len(published(workspace, "sentiment")) == len(published(workspace, "reviews"))
    books, _ = Selector(workspace.report.read_text()).css(".panel.sentiment")
    assert odd["text"] in books.css("details p::text").getall()
    health = Selector(workspace.report.with_name("health.html").read_text())
    sources = health.xpath("//p[contains(., 'sentiment of seats')]/span/text()").re(r"(.*) \d+%")
    assert {"books", "its own text"} < set(sources)


def test_a_store_with_no_labels_is_served_and_the_other_methods_say_why_not(workspace):
    configure(workspace, sentiment={"methods": ["adapted", "paper"]})
    add(workspace, SEATS[["text"]])
    run_stages(workspace, capabilities=["sentiment"])
    standing = crowdvoice.status(workspace.root)["capabilities"]["sentiment"]
    assert standing["champion"] == "adapted"
    assert "both positive and negative" in standing["leaderboard"][-1]["verdict"]
