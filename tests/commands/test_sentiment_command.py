from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from parsel import Selector

import crowdvoice
from crowdvoice import UserError
from crowdvoice.api import fitter
from crowdvoice.bench import fitting
from crowdvoice.bench.fitting import System
from crowdvoice.bench.sentiment import sets as sentiment_sets
from crowdvoice.bench.sentiment import suite as bench
from crowdvoice.bench.sentiment.claims import against_rivals, against_single_sources
from crowdvoice.bench.sentiment.trials import FEATURES, SENTIMENT
from crowdvoice.config.stages import EmbedSettings, TrainingSettings
from crowdvoice.models.encoders import pretrained as checkpoints
from crowdvoice.models.encoders.word_vectors import train_vectors
from crowdvoice.models.sentiment.ensemble import annealing
from tests.support import add, configure, make_opinions, prepared, published, run_stages

BOOKS, SEATS = make_opinions("books", 80), make_opinions("seats", 120)
SMALL = EmbedSettings(dimensions=8, epochs=1)
RIVALS = [rival.method for rival in bench.RIVALS]


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(
        fitter, "train_vectors", lambda rows, _, seed: train_vectors(rows, SMALL, seed)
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


def test_reviews_that_cannot_be_read_do_not_move_the_others(tiny_bert):
    german = SEATS.assign(text="Sehr gut, " + SEATS["text"], language="de")
    both = pd.concat([SEATS.assign(language="en"), german])
    alone, beside = (sentiment(x, encoder=tiny_bert)["p_positive"] for x in (SEATS, both))
    assert list(beside[: len(SEATS)]) == pytest.approx(list(alone), abs=1e-4)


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


@pytest.fixture
def _tiny_sets(monkeypatch):
    """Two domains of blitzer, and no others."""
    rows = prepared(pd.concat(make_opinions(name, 60) for name in ("books", "dvd")))
    for name in ("blitzer", "skytrax", "shopping"):
        data = sentiment_sets.DomainSet(name, rows if name == "blitzer" else rows[:0], rows[:0])
        monkeypatch.setattr(sentiment_sets, f"load_{name}", lambda mirror, data=data: data)
    monkeypatch.setattr(fitting, "TrainingSettings", lambda: TrainingSettings(max_steps=2))
    monkeypatch.setattr(bench, "EmbedSettings", lambda: SMALL)


@pytest.mark.usefixtures("_tiny_sets")
def test_the_benchmark_has_every_method_but_the_slow_rivals(command, monkeypatch, tiny_bert):
    monkeypatch.setattr(fitting, "ENCODER", str(tiny_bert))
    assert "The paper's claims" in command("bench sentiment")
    table = pd.read_csv("bench-sentiment.csv").set_index("method")
    assert set(SENTIMENT.methods) - set(table.index) == {"single", *RIVALS}
    assert table.loc["majority", ["books", "dvd", "balanced at 90%"]].tolist() == [50, 50, 50]
    assert table.loc["majority", "mean sd"] == pytest.approx(50 / 120**0.5, abs=0.05)
    assert table.loc["paper", "mean"] == table.loc["single source, mean", "mean"] > 80
    assert set(table["verdict"].dropna()) == {"not reproduced"}


@pytest.mark.usefixtures("_tiny_sets")
def test_the_papers_benchmark_resumes_and_has_its_rivals_on_both_sets(command, monkeypatch):
    blitzer = sentiment_sets.load_blitzer(None)
    skytrax = replace(blitzer, name="skytrax")
    small = {"iddiwp": {"sweeps": 2}}
    monkeypatch.setattr(
        bench, "RIVALS", [System(x, x, small.get(x, {"hidden": 4})) for x in RIVALS]
    )
    monkeypatch.setattr(sentiment_sets, "load_skytrax", Mock(side_effect=[OSError, skytrax]))
    monkeypatch.setattr(bench, "_measure", measure := Mock(wraps=bench._measure))
    with pytest.raises(OSError):
        crowdvoice.benchmark("sentiment", paper=True)
    first_half = measure.call_count
    command("bench sentiment --paper")
    assert measure.call_count == 2 * first_half
    table = pd.read_csv("bench-sentiment-paper.csv").dropna(subset=["books", "books sd"])
    for name in ("blitzer", "skytrax"):
        assert {"paper (SR)", "from dvd", *RIVALS} < set(table["method"][table["set"] == name])
    assert "pblm" in Path("bench-sentiment-paper.html").read_text()


def test_a_claim_is_judged_with_the_same_features_and_against_every_rival():
    others = dict.fromkeys(["dwhc", "cpmda", "from a", *RIVALS], 70)
    scores = {**others, "paper": 80, "paper (SR)": 80, "from a (SR)": 80, "dwhc (SR)": 79}
    runs = pd.DataFrame(
        {"set": name, "target": target, "method": method, "mean": mean}
        for name in ("blitzer", "skytrax")
        for target in range(4)
        for method, mean in {**scores, "equal": 99, "repaired": 99, "man": 78 + target}.items()
    )
    claims = [*against_single_sources(runs), *against_rivals(runs)]
    failed = {x["method"]: x["measured"] for x in claims if x["verdict"] == "not reproduced"}
    assert failed == {
        **{f"{x}, {name}: targets above man": 2 for x in FEATURES for name in set(runs["set"])},
        "ae-scl-sr, blitzer: most points above a source": 0,
        "ae-scl-sr, blitzer: targets above every source": 0,
        "ae-scl-sr, blitzer: mean points above dwhc": 1,
    }
