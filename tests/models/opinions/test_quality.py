"""A floor under the weights that ship. floor.txt is model-written, and no training reads it."""

from pathlib import Path

import pandas as pd
import pytest

import crowdvoice
from crowdvoice.bench.opinions.measures import figures
from crowdvoice.bench.opinions.own_sets import parse_marked, written

LINES = Path(__file__).with_name("floor.txt").read_text("utf-8").splitlines()
EXAMPLES = list(map(parse_marked, LINES))
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("reader")]


def read(*texts, encoder="best", **columns):
    rows = pd.DataFrame({"review_id": map(str, range(len(texts))), "text": texts, **columns})
    return crowdvoice.opinions(rows, encoder=encoder, with_text=True)


@pytest.fixture
def found(real_reader):
    return read(*(each.text for each in EXAMPLES))


def test_no_example_of_the_floor_is_trained_on():
    assert not {each.text for each in EXAMPLES} & {each.text for each in written()}


def test_complaints_and_praise_are_found(found):
    scores = figures(EXAMPLES, found)
    assert min(scores["complaints"], scores["praise"]) >= 90
    assert scores["exact spans"] >= 80


def test_targets_and_requests_are_found(found):
    marks = [(str(at), each.text, x) for at, each in enumerate(EXAMPLES) for x in each.marks]
    targets = {(at, text[slice(*mark.target)]) for at, text, mark in marks if mark.target}
    given = set(found.dropna(subset="target")[["review_id", "target"]].itertuples(index=False))
    assert len(targets & given) >= 0.7 * max(len(targets), len(given))
    requests = {at for at, _, mark in marks if mark.is_request}
    said = set(found.loc[found["is_request"], "review_id"])
    assert said <= requests
    assert len(said) > len(requests) / 2


def test_praise_that_is_worded_as_a_denial_is_seldom_a_complaint(real_reader):
    praise = [
        "The beach could not have been closer.",
        "We did not have to queue once.",
        "La ubicación no podría ser mejor.",
        "No nos faltó de nada en toda la semana.",
        "Il n'y a rien à redire sur la propreté.",
        "Nous n'avons pas été déçus par le repas.",
        "We hebben ons geen moment verveeld.",
        "Über den Service kann man nicht meckern.",
        "Ни разу не пожалели о покупке.",
        "从来没有让我失望过。",
    ]
    assert (read(*praise)["sentiment"] == "negative").sum() <= 1


def test_the_student_keeps_most_of_it():
    scores = figures(EXAMPLES, read(*(each.text for each in EXAMPLES), encoder="word2vec"))
    assert min(scores["complaints"], scores["praise"]) >= 65


def test_a_title_is_read_and_a_long_review_to_its_end_whatever_the_stars(real_reader):
    story = " ".join(f"On day {n} we drove to the next town." for n in range(150))
    found = read(f"{story} Then the handle snapped off.", title=["Lovely colour"], rating=[5])
    assert found[["field", "sentiment", "text"]].iloc[[0, -1]].to_numpy().tolist() == [
        ["title", "positive", "Lovely colour"],
        ["text", "negative", "Then the handle snapped off"],
    ]


def test_a_review_is_read_once_and_alike_beside_any_others(real_reader, monkeypatch):
    texts = [each.text for each in EXAMPLES[:12]]
    together = read(*texts)
    monkeypatch.setattr("crowdvoice.models.opinions.reader.reading.Reading.read", None)
    pd.testing.assert_frame_equal(read(texts[0]), together[together["review_id"] == "0"])


def test_sentiment_reads_emoji_and_any_language_and_leaves_out_what_says_nothing(real_reader):
    wanted = {
        "👌👌": "positive",
        "😠": "negative",
        "The new layout 🤮": "negative",
        "Der Kaffee war lauwarm und bitter.": "negative",
        "Todo perfecto, repetiremos.": "positive",
        "no comment": "none",
        "...": "none",
    }
    found = crowdvoice.sentiment(pd.DataFrame({"text": list(wanted)}))
    assert list(found["sentiment"].fillna("none")) == list(wanted.values())
    assert found.attrs["not_analysed"] == {"no_opinion": 2}
