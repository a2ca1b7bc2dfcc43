import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.models.opinions.cutting import MAX_CHARACTERS
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.scores import (
    COLUMNS,
    CONTINUES,
    NEGATIVE,
    NONE,
    POSITIVE,
    TARGET_START,
    join_opinions,
)

TEXTS = st.text("ab Z1.,!:()\n好，。👎&;", max_size=60) | st.text(
    "a好 ", min_size=300, max_size=700
)
PARTS = ["<a ", ">", "http://", " and", " ", "1", ".", ":", ")", "好", "但是", "👎", "İ", "\0"]


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("Nice view, but the bed sagged. Ugh!", ["Nice view", "but the bed sagged", "Ugh"]),
        ("Paid 1,299.50 at 10:30", ["Paid 1,299.50 at 10:30"]),
        ("Salt &amp; pepper<br>see https://a.test/b.c", ["Salt &amp; pepper", "see"]),
        ("味道好但是太贵 送得慢", ["味道好", "但是太贵", "送得慢"]),
        ("Bonito pero caro", ["Bonito", "pero caro"]),
        ("No podia ser mas bonito", ["No podia ser mas bonito"]),
        ("Slow even though it is new", ["Slow", "even though it is new"]),
        ("Looks as though it was used", ["Looks as though it was used"]),
        ("late 😡 never again :(", ["late 😡", "never again :("]),
        ('... "!" ', []),
        (" NULL.", []),
        ("Slow - loud\n- ugly, :)", ["Slow", "loud", "- ugly", ":)"]),
    ],
)
def test_a_text_is_cut_wherever_an_opinion_could_end(text, pieces):
    assert Pieces.of_fields(["", text]).texts == pieces


def test_only_a_title_that_a_person_wrote_is_read():
    rows = pd.DataFrame(
        {"title": ["Five Stars", "It leaks", "Sturdy", None], "text": "It leaks a lot"}
    )
    pieces = Pieces.of(rows)
    assert [text for text, at in zip(pieces.texts, pieces.field, strict=True) if at % 2 == 0] == [
        "Sturdy"
    ]


@given(TEXTS)
def test_pieces_are_ordered_short_and_lose_no_letter(text):
    pieces = Pieces.of_fields(["", text])
    assert (pieces.start[1:] >= pieces.end[:-1]).all()
    assert all(0 < len(each) <= MAX_CHARACTERS and each == each.strip() for each in pieces.texts)
    assert [x for x in "".join(pieces.texts) if x.isalnum()] == [x for x in text if x.isalnum()]


@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=6).map("".join), max_size=5))
def test_a_text_is_cut_alike_beside_any_others(texts):
    def places(pieces):
        return np.c_[pieces.start, pieces.end, pieces.opens].tolist()

    alone = [each for text in texts for each in places(Pieces.of_fields([text]))]
    assert places(Pieces.of_fields(texts)) == alone


def test_a_piece_opens_a_sentence_after_a_stop_or_a_tag():
    pieces = Pieces.of_fields(["One, two", 'three. "", four<br>five but six'])
    assert pieces.opens.tolist() == [True, False, True, True, True, False]


def test_alike_pieces_join_within_a_field_and_lose_an_opening_link():
    pieces = Pieces.of_fields(
        ["Bad", "Bad, Nice, I came, but if it rains, the roof leaks, and loud"]
    )
    scores = np.zeros((len(pieces), COLUMNS))
    scores[np.arange(7), [NEGATIVE, NEGATIVE, POSITIVE, NONE, NEGATIVE, NEGATIVE, NEGATIVE]] = 1
    scores[:6, CONTINUES] = 1
    scores[5, TARGET_START:] = 4, 8
    found = join_opinions(pieces, scores)
    said = [pieces.fields[x.field == "text"][x.start : x.end] for x in found.itertuples()]
    assert said == ["Bad", "Bad", "Nice", "if it rains, the roof leaks", "loud"]
    assert list(found["target"].fillna("")) == ["", "", "", "roof", ""]


def test_the_lines_of_a_list_stay_apart_and_lose_their_bullets():
    pieces = Pieces.of_fields(["", text := "- slow\n- loud in the\nmorning"])
    scores = np.zeros((len(pieces), COLUMNS))
    scores[:, [NEGATIVE, CONTINUES]] = 1
    said = [text[x.start : x.end] for x in join_opinions(pieces, scores).itertuples()]
    assert said == ["slow", "loud in the\nmorning"]


def test_no_pieces_make_no_opinions():
    assert join_opinions(Pieces.of_fields(["", "."]), np.zeros((0, COLUMNS))).empty
