import random
import tracemalloc
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdvoice.core.parquet import to_frame
from crowdvoice.core.ragged import Ragged
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.rank.item import read_items
from crowdvoice.models.rank.noise import find_gibberish
from crowdvoice.models.rank.texts import HashedTexts, TermMatrix, Texts
from tests.support import fit, prepared

RANK = CAPABILITIES["rank"]
pytestmark = pytest.mark.xdist_group("models")
KETTLE = {
    "full": "The kettle boils water fast, the lid seals, the handle stays cool, the cord is long.",
    "lid": "The lid of this kettle seals, and its handle stays cool.",
    "cord": "A long cord, and the kettle boils water fast.",
    "water": "Water boils fast in this kettle and the lid is good.",
    "handle": "The handle is cool and the cord is long enough for my kitchen.",
    "spout": "My kettle boils water well, but the spout drips near the handle.",
    "bare": "A kettle.",
}
KETTLE_AMONG_BOOKS, GIBBERISH = "RINHOWKLN2J1B", "RSDQBUZ3UKPSK"
FOOTBALL = (
    "The striker scored two goals at the stadium, so the referee, coach and fans left the match."
)


def ranked(texts, method="consensus", **columns):
    rows = prepared({"review_id": list(texts), "text": list(texts.values()), **columns})
    model, request = fit(RANK, method, rows)
    output = to_frame(model.predict(rows, request))
    assert RANK.find_faults(rows, output, request.options) == []
    return output.set_index("review_id").sort_values("rank")


def test_the_review_that_covers_what_others_say_is_first():
    order = ranked(KETTLE).index
    assert (order[0], order[-1]) == ("full", "bare")


def test_among_wordings_of_one_statement_the_consensus_beats_the_longest():
    answers = {
        "common": "The train leaves at noon today.",
        "a": "The train leaves at noon.",
        "b": "The train departs at noon today.",
        "c": "A train leaves at noon today.",
        "long": "Locomotive, honourable, will be going away when the sun stands highest, train.",
    }
    order = ranked(answers).index
    assert (order[0], order[-1]) == ("common", "long")


@pytest.mark.parametrize("method", ["consensus", "paper"])
def test_fifty_copies_count_once(method):
    copies = {f"copy{n}": KETTLE["spout"].upper() + " " * n for n in range(50)}
    once, flooded = ranked(KETTLE, method), ranked(KETTLE | copies, method)
    assert dict(flooded["credibility"][list(KETTLE)]) == pytest.approx(dict(once["credibility"]))
    assert flooded[: len(KETTLE)].index.isin([*copies, "spout"]).sum() == 1


def test_lightly_edited_copies_count_once():
    spam = (
        "This kettle has a golden spout and a silver base and a bright lamp and a soft bell, number"
    )
    edited = ranked(KETTLE | {f"spam{n}": f"{spam} {n}" for n in range(50)})
    assert edited.index[0] == "full"


@pytest.mark.parametrize("junk", [FOOTBALL, "xkqz vbnm qwrtp zzxcv hjkl", "!!! ???"])
def test_off_topic_text_and_gibberish_are_noise_and_last(junk):
    result = ranked(KETTLE | {"junk": junk})
    assert list(result.index[result["is_noise"]]) == ["junk"] == list(result.index[-1:])


@pytest.mark.parametrize(
    "text",
    [
        "水壶烧水很快，盖子密封很好。",
        "El hervidor calienta el agua muy rápido y la tapa cierra bien, lo recomiendo.",
        "Der Wasserkocher ist schnell, und der Deckel schließt sehr gut.",
        "Чайник быстро кипятит воду, крышка закрывается плотно.",
    ],
)
def test_a_review_in_another_language_is_no_noise(text):
    assert not ranked(KETTLE | {"other": text})["is_noise"].any()


def test_short_varied_reviews_are_no_noise():
    books = pd.read_json(files("crowdvoice.sample") / "books.jsonl", lines=True)
    result = ranked(dict(zip(books["id"], books["text"], strict=True)), item_id=books["item_id"])
    assert set(result.index[result["is_noise"]]) - {KETTLE_AMONG_BOOKS} == {GIBBERISH}


@pytest.mark.parametrize("padding", [f" {FOOTBALL}", f" {KETTLE['cord']}" * 3])
def test_padding_lifts_nothing(padding):
    padded = ranked(KETTLE | {"cord": KETTLE["cord"] + padding})
    assert padded["rank"]["cord"] >= ranked(KETTLE)["rank"]["cord"]


def test_an_authors_record_settles_what_the_texts_leave_open():
    texts, authors, items = {}, [], []
    for item in range(12):
        texts |= {f"{item}{name}": f"{text} {item}" for name, text in KETTLE.items()}
        authors += KETTLE
        items += [str(item)] * len(KETTLE)
    for signed in (["full", "bare"], ["bare", "full"]):
        tied = texts | {"first": "The red lid.", "second": "The blue lid."}
        result = ranked(tied, author=authors + signed, item_id=[*items, "new", "new"])
        assert result["rank"]["first"] == signed.index("full") + 1


@pytest.mark.parametrize("method", RANK.methods)
@pytest.mark.parametrize("count", [1, 2])
def test_one_review_or_two(method, count):
    result = ranked(dict(list(KETTLE.items())[:count]), method)
    assert (result["credibility"].iloc[0], result["is_noise"].any()) == (1, False)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(st.text("ab 好,.1", min_size=1).filter(str.strip), min_size=1, max_size=8))
def test_any_texts_get_a_whole_ranking_whatever_their_order(texts):
    by_id = dict(enumerate(texts))
    assert ranked(by_id).equals(ranked(dict(reversed(by_id.items()))))


@pytest.mark.parametrize("method", ["consensus", "paper"])
def test_memory_is_linear_in_an_items_size(method):
    draw, words = random.Random(0), " ".join(KETTLE.values()).split()
    rows = prepared({"text": [" ".join(draw.choices(words, k=8)) for _ in range(2400)]})
    model, request = fit(RANK, method, rows[:50], steps=1)
    peaks = []
    for size in (50, 600, 2400):
        tracemalloc.start()
        model.predict(rows[:size], request)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 6 * peaks[1]


def test_no_method_sees_a_rating_or_a_vote():
    assert not {"rating", "label", "grade", "helpful_votes", "extra"} & {
        *RANK.columns,
        *RANK.targets,
    }


def test_a_broken_ranking_is_caught():
    rows = prepared({"text": ["One lid.", "Two lids."]})
    broken = rows.assign(credibility=np.array([2.0, 0]), rank=[1, 3], is_noise=[True, False])
    assert len(RANK.find_faults(rows, pd.DataFrame(broken), None)) == 3


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from([0, 1 << 40, 1 << 63, 2**64 - 1])), min_size=1))
def test_a_text_uses_each_of_its_terms_once(texts):
    terms = np.array([term for text in texts for term in text], np.uint64)
    uses = TermMatrix(Ragged(terms, np.array(list(map(len, texts)))))
    shared = [sum(len({*one} & {*other}) for other in texts) - len({*one}) for one in texts]
    assert list(uses.sizes) == [len(set(text)) for text in texts]
    assert list(uses.sum_by_text(uses.by_use(uses.others))) == shared


def test_an_edited_copy_counts_once_only_within_its_item():
    texts = [f"{FOOTBALL} Number {number}." for number in range(3)]
    items = read_items(prepared({"text": texts, "item_id": ["a", "b", "b"]}))
    assert [(len(item.texts), len(item.rows)) for item in items] == [(1, 1), (1, 2)]


def test_odd_words_are_gibberish_unless_another_text_has_them():
    odd = ["xkqz xkqz vbnm vbnm lid", "qwrtp zzxcv lid"]
    rows = prepared({"text": [*odd, "The qwrtp is on the lid."], "language": "en"})
    assert list(find_gibberish(Texts(HashedTexts.of(rows), np.arange(3)))) == [True, False, False]
