from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdvoice.core.parquet import to_frame
from crowdvoice.core.text import analyse, normalise
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.headline.base import find_stock
from crowdvoice.models.headline.guard import Denials, Proposal, settle
from crowdvoice.models.headline.paper.method import join_words
from crowdvoice.models.headline.phrase import scorer
from crowdvoice.models.headline.reranker import Drafts, Reranker
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.nlp.phrases import whole_spans
from crowdvoice.models.nlp.tokens import Tokens
from tests.support import fit, informed, make_titled, prepared

HEADLINE = CAPABILITIES["headline"]


def rows_of(*texts):
    return prepared({"text": texts, "language": "en"})


def frame_of(*texts):
    return pd.DataFrame({"text": texts, "sentences": [analyse(text, "en") for text in texts]})


def lines(*texts):
    return Lines.of(frame_of(*texts))


def phrases(text):
    spans = whole_spans(own := lines(text))
    return set(own.quotes(spans.first, spans.end))


def answer(fitted, rows):
    model, request = fitted
    return rows.merge(to_frame(model.predict(rows, informed(HEADLINE, rows, request))))


def test_a_headline_takes_the_likelier_side_wherever_sentiment_cuts():
    said = pd.DataFrame({"p_positive": [0.8, 0.3, None], "sentiment": ["negative"] * 2 + [None]})
    reranker = Reranker(SimpleNamespace(predict=lambda *_: said), is_quick=False)
    rows = rows_of("Awful. Terrible.", "B.", "C.")
    assert list(reranker.positives(rows, with_opinions(rows))) == [True, False, True]


def test_a_quick_headline_asks_about_a_review_only_if_its_opinions_leave_doubt():
    def predict(asked, request):
        assert list(asked["text"]) == ["I bought it in May."]
        return pd.DataFrame({"p_positive": [0.1]})

    rows = rows_of("Awful. It is terrible.", "I bought it in May.", "Great. It is wonderful.")
    reranker = Reranker(SimpleNamespace(predict=predict), is_quick=True)
    assert list(reranker.positives(rows, with_opinions(rows))) == [False, False, True]


def with_opinions(rows):
    return fit(HEADLINE, "lead", rows)[1]


@pytest.fixture(scope="module")
def untaught():
    return fit(HEADLINE, "phrase", rows_of("Fine."), sentiment="lexicon")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I ordered it in May. This is a great lamp, and my son has one too.", "Great lamp"),
        ("It came on Monday. It is not worth the money. I sent it back.", "Not worth the money"),
        (
            "The box was lovely but the hinge is awful and useless.",
            "The hinge is awful and useless",
        ),
        ("上周一下的单，今天才拿到。质量很差，已经退给店家了。", "质量很差"),
        ("<p>iPad case works great &amp; looks good</p>", "iPad case works great & looks good"),
        ("Ich habe es im Mai gekauft. Der Akku ist sehr schlecht.", "Der Akku ist sehr schlecht"),
    ],
)
def test_with_no_titles_it_picks_the_verdict(untaught, text, expected):
    [headline] = answer(untaught, prepared({"text": [text]}))["headline"]
    assert expected.lower() in headline.lower() or headline.lower() in expected.lower()
    assert len(expected) / 2 < len(headline) <= len(expected) + 10


@pytest.mark.parametrize(
    ("text", "keeps"),
    [
        ("This is not a great product.", "not"),
        ("I don't think that it is a good camera.", "don't"),
        ("I can't say it is fast and reliable.", "can't"),
        ("It was never a comfortable chair.", "never"),
        ("I wish it was a sturdy case.", "wish"),
        ("I thought it was a great book.", "thought"),
        ("It is far from a perfect fit.", "far from"),
        ("It would be great if it worked.", "if"),
        ("It is good for nothing.", "nothing"),
        ("我不觉得这本书很好看", "不"),
    ],
)
def test_no_phrase_loses_what_denies_or_only_supposes_it(text, keeps):
    assert phrases(text)
    assert [phrase for phrase in phrases(text) if keeps not in phrase.lower()] == []


def test_a_phrase_may_leave_out_another_clause_and_its_negation():
    assert {"Works great", "It doesn't leak"} <= phrases("Works great and it doesn't leak.")
    assert "Great price" in phrases("Not pretty, but a great price.")


def test_a_negation_is_dropped_only_if_the_review_never_asserts_the_word():
    cases = [
        ("Good lamp", "It is not a good lamp.", True),
        ("很满意", "我不太满意", True),
        ("Bad lamp", "It is not a good lamp.", False),
        ("No good", "It is not a good lamp.", False),
        ("Good lamp", "Not good outdoors. A good lamp for a desk.", False),
        ("Good lamp", "Not all that good.", True),
        ("Good lamp", "Not at all that good.", False),
        ("Good lamp", "Cheap or not, good.", False),
        ("Good lamp", "Cheap it is not", False),
        ("Good lamp", "Good", False),
    ]
    headlines, texts, expected = zip(*cases, strict=True)
    dropped = Denials(lines(*texts).tokens).dropped(
        Tokens.of_texts(headlines), np.arange(len(cases))
    )
    assert tuple(dropped) == expected


def test_the_guard_passes_over_unsound_drafts():
    reviews = lines(*["It does not work. Awful lamp."] * 3)
    drafts = ["", "Great lamp", "Lamps work", "word " * 13, "Broken lamp", "Bad lamp"]
    proposals = [Proposal(iter(own), False) for own in (drafts, drafts[-1:], drafts[:-2])]
    assert settle(proposals, reviews) == [
        ("Broken lamp", False),
        ("Bad lamp", False),
        ("It does not work", False),
    ]


def test_a_sentiment_that_every_phrase_contradicts_gives_way():
    proposals = [Proposal([], True), Proposal(["Bad lamp", "Poor lamp"], True)]
    settled = settle(proposals, lines("An awful lamp.", "An awful lamp."))
    assert settled == [("An awful lamp", False), ("Bad lamp", False)]


def test_a_stock_phrase_is_found_behind_another():
    drafts = [["Love it!", "I love it", f"Love lamp {n}"] for n in range(20)]
    assert find_stock([*drafts, ["Bright"]]) == ["i love it", "love it"]


def test_written_words_keep_the_reviews_capitals():
    english, chinese = lines("My new Kindle.", "这张CD很好").by_review()
    assert join_words(["i", "love", "my", "kindle"], english) == "I love my Kindle"
    assert join_words(["很", "好", "的", "cd"], chinese) == "很好的CD"


PIECES = "not n't good awful it is a and but if İ ß ½ 很好 不 差 <br> &amp; 😀 \n , . ( - '"
texts = st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=4), max_size=40).map(
    " ".join
)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(texts, min_size=15, max_size=15))
def test_any_text_gets_a_headline_from_its_own_words_that_breaks_no_promise(untaught, texts):
    rows = rows_of("Fine.", *texts)
    answered = answer(untaught, rows)
    assert HEADLINE.find_faults(rows, answered[HEADLINE.schema.names], None) == []
    for headline, text in zip(answered["headline"], answered["text"], strict=True):
        assert set(filter(str.isalpha, normalise(headline.upper()))) <= set(normalise(text.upper()))


FOREIGN = (
    "el código Knopf очень € + “ 🇧🇪 とてもおいしいです 店 อร่อยมาก İ ß <br> &amp; \n , . - terrible"
)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from(FOREIGN.split(" ")), max_size=30), max_size=15), st.data())
def test_a_review_in_another_language_breaks_no_promise(untaught, texts, data):
    known = [
        "Der Knopf + das Menü + die Suche + der Rest + alles + mehr + so",
        "とてもおいしいです" * 9,
    ]
    drawn = (data.draw(st.sampled_from(["", " "])).join(each) for each in texts)
    rows = prepared({"text": [*known, *drawn], "language": "de"})
    answered = answer(untaught, rows)
    assert HEADLINE.find_faults(rows, answered[HEADLINE.schema.names], None) == []


def test_a_huge_review_gets_a_short_headline(untaught):
    rows = rows_of("great " * 20_000, "x" * 50_000, "Bad lamp. " * 3000)
    assert answer(untaught, rows)["headline"].str.len().max() <= 120


@pytest.mark.parametrize("fits_weights", [False, True])
def test_it_learns_what_these_titles_are_about(untaught, fits_weights, monkeypatch):
    monkeypatch.setattr(scorer, "MIN_TO_FIT_WEIGHTS", 0 if fits_weights else 500)
    rows, unseen = prepared(make_titled(100)), prepared(make_titled(20, seed=1))
    outings = rows.assign(title=rows["text"].str.extract("(went.*day)")[0])
    taught = fit(HEADLINE, "phrase", outings, sentiment="lexicon")
    assert answer(taught, unseen)["headline"].str.contains("ent to the").all()
    assert answer(untaught, unseen)["headline"].str.contains("ent to the").mean() <= 0.5


def test_agreeing_with_the_review_outweighs_a_little_merit_but_not_much(untaught):
    (model, request), rows = untaught, rows_of("A lamp.", "Another lamp.", "A third lamp.")
    drafts = Drafts.of([{"A lamp": 0, "A great lamp": -merit} for merit in (1, 5, 1)], rows)
    positives = np.array([True, True, False])
    proposals = model.method.reranker.agreeing_first(rows, drafts, positives, request)
    assert [next(each.drafts) for each in proposals] == ["A great lamp", "A lamp", "A lamp"]


def test_fast_reads_the_other_lines_only_if_the_promising_ones_give_no_phrase(
    untaught, monkeypatch
):
    first_lines = "crowdvoice.models.headline.phrase.method.promising_lines"
    monkeypatch.setattr(first_lines, lambda rates, lines, positives: lines.number == 0)
    rows = rows_of("And so. Great lamp.", "Good lamp. Great lamp.")
    assert answer(untaught, rows)["headline"].tolist() == ["Great lamp", "Great lamp"]
    method = untaught[0].method
    monkeypatch.setattr(method, "reranker", replace(method.reranker, is_quick=True))
    assert answer(untaught, rows)["headline"].tolist() == ["Great lamp", "Good lamp"]


def test_made_up_titles_teach_nothing():
    rows = prepared(make_titled(30).assign(title="Five Stars"))
    assert fit(HEADLINE, "phrase", rows, sentiment="lexicon")[0].method.facts()["titles"] == 0
    with pytest.raises(UnsuitableError, match="whose titles a person wrote, and found 0"):
        fit(HEADLINE, "paper", rows)


@pytest.mark.slow
def test_t5_learns_the_titles(tiny_t5):
    titles = ["Great", "Lovely", "Awful", "Useless"] * 75
    texts = [f"the {title.lower()} {number}" for number, title in enumerate(titles)]
    rows = prepared({"title": titles, "text": texts, "language": "en"})
    chosen = {"sentiment": "lexicon", "learning_rate": 0.01, "beams": 1, "model": str(tiny_t5)}
    model, request = fit(HEADLINE, "t5", rows, steps=150, **chosen)
    beams = model.method.network.write(rows["text"], 2, request.device)
    assert (rows["title"] == [each[0] for each in beams]).mean() > 0.9
    assert model.method.stock


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"headline": " "}, "an empty headline"),
        ({"headline": "the lamp " * 7}, "a headline that is too long"),
        ({"headline": "Bright"}, "a headline that drops a negation"),
        ({"headline": "Lovely"}, "a headline that contradicts its sentiment"),
        ({"headline": "Bad buy"}, "one stock phrase for many reviews"),
        ({"sentiment": "neutral"}, "an unknown sentiment"),
        ({"review_id": "other"}, "not exactly one row for each review"),
    ],
)
def test_each_broken_promise_is_named(change, fault):
    rows = rows_of(*(f"Lamp {n} is not bright." for n in range(12)))
    sound = rows[["review_id"]].assign(headline="Not bright", sentiment="negative")
    assert HEADLINE.find_faults(rows, sound, None) == []
    assert fault in HEADLINE.find_faults(rows, sound.assign(**change), None)


def test_the_measure_is_rouge_where_there_are_enough_titles():
    rows = prepared(make_titled(100))

    def copy_titles(reviews):
        return reviews[["review_id"]].assign(headline=reviews["title"], sentiment="positive")

    many = HEADLINE.measure(copy_titles, rows)
    assert (HEADLINE.has_references(rows), many.score) == (True, 100)
    assert many.figures["accuracy"] == pytest.approx(100 * rows["label"].mean())
    assert not HEADLINE.has_references(rows[:99])
