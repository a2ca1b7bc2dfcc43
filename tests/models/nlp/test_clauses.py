"""Clauses, and the subjects that they raise."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from crowdvoice.core.text import make_sentence, tokens_and_tags
from crowdvoice.models.nlp.clauses import cut_pieces, join_sentences, read_clauses
from crowdvoice.models.nlp.matching import Matcher
from crowdvoice.models.nlp.subjects import built_in, listed
from crowdvoice.models.nlp.tokens import Tokens


def clauses_of(*sentences):
    """Each as a review of one sentence."""
    stored = [[make_sentence(0, len(text), *tokens_and_tags(text))] for text in sentences]
    rows = pd.DataFrame({"text": sentences, "title": None, "language": "en", "sentences": stored})
    return read_clauses(rows, Tokens.of(rows))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The screen and battery are great", ["The screen and battery are great"]),
        (
            "It costs $1,000 at 10:30 but the lid is fine",
            ["It costs $1,000 at 10:30", "but the lid is fine"],
        ),
        ("The seat is old, narrow and hard", ["The seat is old, narrow and hard"]),
        ("The seat is old and the crew is rude", ["The seat is old", "the crew is rude"]),
    ],
)
def test_clauses(sentence, expected):
    assert list(clauses_of(sentence)["text"]) == expected


PIECES = [*",;-(，🙂1 \n", "and", "but", "good", "lid", "但是", "好"]


@given(st.lists(st.sampled_from(PIECES)))
def test_clauses_are_exact_ordered_spans(pieces):
    text = "".join(pieces)
    clauses = list(clauses_of(text).table.itertuples())
    assert all(each.text == text[each.start : each.end] == each.text.strip() for each in clauses)
    bounds = [at for each in clauses for at in (each.start, each.end)]
    assert bounds == sorted(bounds)


def sentences_of(tokens):
    words = np.array(tokens.words, object)[tokens.word]
    return [each.tolist() for each in np.split(words, tokens.sentence_edges[1:])[:-1]]


def cut(sentences):
    stored = Tokens.of_texts(sentences)
    edges = stored.sentence_edges
    return cut_pieces(sentences, stored, np.c_[edges[:-1], edges[1:]])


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


def test_subjects_are_raised_longest_first_outside_idioms_and_within_a_sentence():
    def raised(sentences):
        tokens, known = Tokens.of_texts(sentences), built_in("en").sure
        domains = np.zeros(len(sentences), int)
        terms, firsts, _ = Matcher([known]).uses(tokens, domains, listed("idioms"))
        return [(at, known[term]) for at, term in zip(tokens.sentence[firsts], terms, strict=True)]

    sentences = ["The battery", "life of screens", "A screen protector, leg-room, seat pitch"]
    assert raised(sentences) == [(0, "battery life"), (1, "screen"), (2, "legroom"), (2, "legroom")]
    assert raised(["It is on", "time"]) == []
