from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdvoice.core.parquet import to_frame
from crowdvoice.core.text import normalise
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.suggest.base import Suggester
from crowdvoice.models.suggest.baselines.stock import stock_drafts
from crowdvoice.models.suggest.capability import MAX_COUNT, SuggestSettings
from crowdvoice.models.suggest.detokeniser import detokenise, words_of
from crowdvoice.models.suggest.filters import opposes, why_unfit
from crowdvoice.models.suggest.mosaic.clauses import clauses_of
from crowdvoice.models.suggest.names import Names
from crowdvoice.models.suggest.related import Relatives
from crowdvoice.models.suggest.works import GRADES, Origin, distinct_comments, works_of
from crowdvoice.readers.item_details import merged_items
from tests.support import fit, make_comments, prepared

SUGGEST = CAPABILITIES["suggest"]
NO_ITEMS = to_frame(merged_items([]))


def comments_of(*texts, **columns):
    return distinct_comments(works_of(prepared({"text": texts, **columns}), NO_ITEMS))


def drafts(fitted, rows, items=(), **options):
    model, request = fitted
    described = to_frame(merged_items({"domain": "songs", **each} for each in items))
    request = replace(request, options=SuggestSettings(**options), items=described)
    return to_frame(model.predict(rows, request))


@pytest.fixture(scope="module")
def rows():
    return prepared(make_comments(each=30))


@pytest.fixture(scope="module")
def mosaic(rows):
    return fit(SUGGEST, "mosaic", rows)


@pytest.mark.parametrize(
    ("draft", "fault"),
    [
        ("Lovely voice. It's not bad at all!", None),
        ("唱得真好听，气息特别稳。", None),
        ("Great <unk> voice.", "stray mark"),
        ("Hear more at songs.example.", "link"),
        ("Thanks @someone.", "link"),
        ("Call 555 0100.", "number"),
        ("好听abc。", "stray mark"),
        ("Lovely voice", "stray mark"),
        ("Lovely.", "too few"),
        ("I really love the.", "broken"),
        ("Good tone. It didn't.", "broken"),
        ("Good good voice.", "broken"),
        ("唱得真的很。", "broken"),
        ("What an IDIOTIC take.", "insult"),
        ("You are terrible.", "insult"),
        ("Please stop singing.", "insult"),
        ("唱得真垃圾。", "insult"),
        ("A classic, and a fine assessment.", None),
        ("Nice one, follow me back.", "advertisement"),
        ("好听，加微信吧。", "advertisement"),
    ],
)
def test_what_is_unfit_to_show(draft, fault):
    found = why_unfit(draft)
    assert found is None if fault is None else fault in found


@pytest.mark.parametrize(
    ("language", "song", "grade"), list(product(["en", "zh"], [None, "a song"], GRADES))
)
def test_the_built_in_remarks_make_enough_fit_drafts(language, song, grade):
    origin = Origin("any", "item", None, song, language, grade)
    made = list(stock_drafts(origin, np.random.default_rng(0)))
    assert len(set(made)) > MAX_COUNT
    assert [each for each in made if why_unfit(each) or opposes(each, grade)] == []


def test_names_are_told_by_dictionary_capitals_and_singers():
    texts = [f"I heard Rose on my webcam {n} times, thanks melody" for n in range(5)]
    names = Names.of(comments_of(*texts, singer="Melody Fields", language="en"))
    for named in ("love you adele", "rose sings well", "melody's voice", "小王唱得好", "像周杰伦"):
        assert names.any_in(words_of(named)), named
    for plain in ("it's a well-made webcam", "i can't wait", "green fields", "高音很温柔"):
        assert not names.any_in(words_of(plain)), plain


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lovely tone but the ending is weak.", {"lovely tone", "the ending is weak"}),
        ("If it were good, I would say so.", set()),
        ("Is it a good song?", set()),
        ("My daughter loves it. Great job by Anna.", set()),
        ("I don't think it is great.", {"i don't think it is great"}),
        ("虽然有点紧张，音色很温暖", {"音色很温暖"}),
    ],
)
def test_only_clauses_that_stand_alone_are_taken(text, expected):
    found = {clause.text for clause in next(clauses_of(comments_of(text)))}
    assert {each for each in found if " but " not in each} == expected


def test_tokens_are_spelled_as_people_write():
    assert detokenise(["i", "think", "i'm", "in", ",", "yes", "!", "it", "is"]) == (
        "I think I'm in, yes! It is."
    )
    assert detokenise(["真", "好听", ",", "加油", ","]) == "真好听，加油。"


def test_related_comments_are_of_the_same_grade_and_language_nearest_first():
    work = Origin("songs", "a", "Ann", "Rain", "en", 3)
    others = [
        work,
        work._replace(item_id="b", song="Sun"),
        work._replace(item_id="c", singer="Bo", song="RAIN"),
        work._replace(item_id="d", singer=None, song=None),
        work._replace(item_id="e", grade=1),
        work._replace(item_id="f", language="zh"),
    ]
    assert Relatives(others).of(work) == ([1, 2], [0], [0, 1, 2, 3])


@pytest.mark.parametrize(("grade", "word"), [(1, "weak"), (2, "uneven"), (3, "lovely")])
def test_a_work_with_no_comments_gets_drafts_on_its_song_and_of_its_grade(
    mosaic, rows, grade, word
):
    new = {"item_id": "new", "singer": "someone else", "song": "Guitar Song", "grade": grade}
    found = drafts(mosaic, rows[:0], [new], count=8)
    text = " ".join(found["comment"])
    assert (len(found), set(found["grade"]), found["generated"].all()) == (8, {grade}, True)
    assert "guitar" in text and "chorus is " + word not in text
    assert {"weak", "uneven", "lovely"} & set(words_of(text)) == {word}


def test_a_grade_that_nobody_has_gets_drafts_all_the_same(rows):
    happy = rows[rows["grade"] == 3]
    found = drafts(fit(SUGGEST, "mosaic", happy), happy, grade=1, count=MAX_COUNT)
    assert SUGGEST.find_faults(happy, found, SuggestSettings(grade=1, count=MAX_COUNT)) == []
    assert not found["comment"].str.contains("lovely|wonderful").any()


def test_a_new_work_is_answered_in_the_language_of_its_song():
    sung = {"item_id": ["a", "b"], "song": ["Rain", "Snow"], "domain": "songs", "grade": 3}
    rows = prepared({"text": ["What a warm voice", "声音非常温暖"], **sung})
    new = [{"item_id": "c", "song": "Rain"}, {"item_id": "d", "song": "Snow"}]
    found = drafts(fit(SUGGEST, "mosaic", rows), rows[:0], new, count=1)
    assert [each.isascii() for each in found["comment"]] == [True, False]


def test_whatever_a_method_proposes_only_fit_and_varied_drafts_are_shown(monkeypatch):
    own = "The whole second verse is really lovely"
    rows = prepared({"text": [own, "Good job"], "grade": 3, "singer": "Hope Street"})
    proposed = [
        *("Good job.", f"{own}. Well done.", "Lovely work, Hope.", "Great like Adele."),
        *("Awful and useless.", "Nice <unk>.", "真好听啊。"),
        *("A warm and sweet tone.", "A sweet and warm tone.", "Such fine control."),
    ]
    monkeypatch.setattr(Suggester, "propose", lambda *_: proposed)
    found = list(drafts(fit(SUGGEST, "stock", rows), rows, count=3)["comment"])
    assert found[:2] == ["A warm and sweet tone.", "Such fine control."]
    assert found[2] not in proposed


PIECES = "great voice the is not very idiot Anna www.a.com 很好听 音色 傻 <b> &amp; 😀 \n , . ! ' -"
texts = st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=3), max_size=12).map(
    " ".join
)


@pytest.mark.slow
@settings(max_examples=10)
@given(st.lists(texts, min_size=30, max_size=30), st.sampled_from(GRADES))
def test_any_comments_give_drafts_that_break_no_promise(texts, grade):
    rows = prepared({"text": ["Fine.", *texts], "grade": grade, "language": "en"})
    found = drafts(fit(SUGGEST, "mosaic", rows), rows, count=5)
    assert SUGGEST.find_faults(rows, found, SuggestSettings(count=5)) == []
    assert "anna" not in " ".join(map(normalise, found["comment"])).split()


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"comment": "Nice tone."}, "too few distinct drafts for an item"),
        ({"item_id": "other"}, "too few distinct drafts for an item"),
        ({"grade": 1}, "a draft for another grade"),
        ({"generated": False}, "a draft that is not marked as generated"),
        ({"comment": ["GOOD job!", "Nice tone."]}, "a copy of a comment"),
        ({"comment": ["You idiot.", "Nice tone."]}, "an insult"),
    ],
)
def test_each_broken_promise_is_named(change, fault):
    rows, options = prepared({"text": ["Good job"]}), SuggestSettings(count=2, grade=3)
    key = rows.loc[0, ["domain", "item_id"]].to_dict()
    sound = pd.DataFrame(
        {**key, "grade": 3, "comment": ["Well sung.", "Nice tone."], "generated": True}
    )
    assert SUGGEST.find_faults(rows, sound, options) == []
    assert SUGGEST.find_faults(rows, sound.assign(**change), options) == [fault]


def test_among_many_comments_a_word_that_few_use_has_strayed_in():
    texts = [f"Song {number}." for number in range(197)] + ["Tuba tuba.", "Harp.", "A harp."]
    rows = prepared({"text": [*texts, "Tuba."], "item_id": ["a"] * 200 + ["b"], "language": "en"})
    many, few = works_of(rows, NO_ITEMS)
    assert (many.common_words(), few.common_words()) == ({"song", "harp", "."}, {"tuba", "."})
