"""What can go wrong when the rules see many reviews at once."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from crowdvoice.core.text import tokens_and_tags
from crowdvoice.models.nlp.clauses import cut_pieces, join_sentences
from crowdvoice.models.nlp.subjects import built_in, subjects_raised
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.themes import nouns
from crowdvoice.models.themes.capability import Themes
from crowdvoice.models.themes.options import ThemeSettings
from crowdvoice.models.themes.products import Products
from crowdvoice.models.themes.theme import DomainThemes, Theme
from crowdvoice.models.training.context import Request
from tests.support import prepared

pytestmark = pytest.mark.xdist_group("models")


def sentences_of(tokens):
    words = np.array(tokens.words, object)[tokens.word]
    return [each.tolist() for each in np.split(words, tokens.sentence_edges[1:])[:-1]]


def cut(sentences):
    stored = Tokens.of_texts(sentences)
    edges = stored.sentence_edges
    return cut_pieces(sentences, stored, np.c_[edges[:-1], edges[1:]])


def domain_of(*terms, names=()):
    themes = [Theme(key=term, name=term, terms=[term], reviews=1) for term in terms]
    return DomainThemes(themes=themes, products=Products(names=names))


def predict(rows, **domains):
    method = nouns.Nouns(None)
    method.domains = domains
    reviews = prepared({"language": "en", **rows})
    found = method.predict(reviews, Request(ThemeSettings(min_confidence=0)))
    assert Themes().find_faults(reviews, found, None) == []
    joined = found.merge(reviews[["review_id", "title", "text"]])
    return [(m.theme_id, getattr(m, m.field)[m.start : m.end]) for m in joined.itertuples()]


def test_subjects_are_raised_longest_first_outside_idioms_and_within_a_sentence():
    sentences = ["The battery", "life of screens", "A screen protector, leg-room, seat pitch"]
    sentence, subject = subjects_raised(Tokens.of_texts(sentences), built_in("en").sure)
    assert sentence.tolist() == [0, 1, 2, 2]
    assert subject.tolist() == ["battery life", "screen", "legroom", "legroom"]
    assert not len(subjects_raised(Tokens.of_texts(["It is on", "time"]), built_in("en").sure)[0])


WORDS = ["lid", "Good", "ＬＩＤ", "🙂", "rock-and-roll", "and", "but", "<b>", "İ", "\0"]
SEPARATORS = [" ", ", ", "，", " - ", "(", "\u3000"]


@given(st.lists(st.lists(st.sampled_from(WORDS + SEPARATORS)).map("".join), max_size=3))
@example(["Good…lid, it’s fine", "a&amp;b, c, d……e", "屏幕很好，very good，但是电池差"])
def test_a_piece_has_the_tokens_of_its_own_text(sentences):
    pieces, tokens = cut(sentences)
    spans = [sentences[each.sentence][each.start : each.end] for each in pieces.itertuples()]
    assert spans == pieces["text"].tolist()
    assert sentences_of(tokens) == [tokens_and_tags(each)[0] for each in spans]
    assert tokens.tag.tolist() == Tokens.of_texts(spans).tag.tolist()


@pytest.mark.parametrize(
    "boundary", [*",:;，；：、（）()—～~•…", "..", " - ", " + ", " & ", " AND ", " and "]
)
def test_every_boundary_cuts(boundary):
    assert cut([f"lid{boundary}cap"])[0]["text"].tolist() == ["lid", "cap"]


def test_joined_pieces_have_a_comma_between_them():
    joined = join_sentences(
        Tokens.of_texts(["a b", "c", "d", "e", "f"]), np.array([1, 0, 0, 1, 0], bool)
    )
    assert sentences_of(joined) == [["a", "b", ",", "c", ",", "d"], ["e", ",", "f"]]


def test_no_rule_looks_into_the_next_review_or_the_last():
    texts = ["It is the first", "One lid is awful", "It is on", "Lid is great", "Nice lid", "Cap."]
    found = predict({"text": texts}, default=domain_of("lid"))
    assert [span for _, span in found] == [texts[1], texts[3], texts[4]]


def test_each_domain_keeps_its_own_terms_and_rivals():
    texts = ["The lid handle is awful.", "My Acme has a great screen."] * 2
    found = predict(
        {"text": texts, "domain": ["pots", "pots", "pans", "pans"]},
        pots=domain_of("lidhandle", "screen", names=["acme"]),
        pans=domain_of("handle", "screen"),
    )
    assert [theme for theme, _ in found] == ["pots/lidhandle", "pans/handle", "pans/screen"]


def test_batches_lose_nothing_and_keep_the_reading_order(monkeypatch):
    rows = pd.DataFrame(
        {
            "title": ["Bad cap", None, None, "Nice lid"],
            "text": ["<b>Wow</b>… the ＬＩＤ is great", "Hello.", "Der lid ist gut.", "Awful cap."],
            "language": ["en", "en", "de", "en"],
        }
    )
    whole = predict(rows, default=domain_of("lid", "cap"))
    assert [span for _, span in whole] == [
        "Bad cap",
        "the ＬＩＤ is great",
        "Nice lid",
        "Awful cap.",
    ]
    monkeypatch.setattr(nouns, "CHARACTERS_AT_ONCE", 1)
    assert predict(rows, default=domain_of("lid", "cap")) == whole
