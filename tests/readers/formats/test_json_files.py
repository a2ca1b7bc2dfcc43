import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import crowdvoice
from crowdvoice import UserError
from crowdvoice.readers import limits

VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("xy"), inner, max_size=2),
    max_leaves=4,
)
TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\r"), max_size=30)


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    records=st.lists(st.fixed_dictionaries({"text": TEXTS, "x": VALUES}), min_size=1, max_size=4),
    indent=st.sampled_from([None, 1]),
    wrapped=st.booleans(),
    buffer=st.integers(1, 60),
)
def test_texts_survive_wherever_the_buffer_ends(
    save, monkeypatch, records, indent, wrapped, buffer
):
    monkeypatch.setattr(limits, "BATCH_BYTES", buffer)
    document = json.dumps({"reviews": records} if wrapped else records, indent=indent)
    reviews = crowdvoice.read(save(document, "a.json"))
    assert list(reviews["text"]) == [record["text"] for record in records]
    assert all(isinstance(json.loads(extra), dict) for extra in reviews["extra"].dropna())


def test_products_pass_their_item_on_to_their_reviews(save):
    products = [
        {"name": "Kettle", "description": "Steel", "reviews": [{"body": "Hot"}, {"body": "Loud"}]},
        {"name": "Mug", "reviews": []},
        {"name": "Lamp", "reviews": [{"body": "Dim", "replies": [{"body": "Sorry"}]}]},
    ]
    for document in (products, {"products": products}):
        reviews = crowdvoice.read(save(json.dumps(document), "a.json"))
        assert list(reviews["text"] + " " + reviews["item_id"]) == [
            "Hot Kettle",
            "Loud Kettle",
            "Dim Lamp",
        ]


def test_a_review_with_no_text_is_not_replaced_by_its_comments(save):
    records = [{"text": "Hot"}, {"text": None, "comments": []}, {"user": "u", "comments": ["Hi"]}]
    assert list(crowdvoice.read(save(json.dumps(records), "a.json"))["text"]) == ["Hot", "", ""]


def test_lists_of_one_kind_are_all_read_and_a_flag_chooses_among_others(save):
    document = {"kettle": [{"text": "Hot"}], "tags": [{"tag": "a"}], "lamp": [{"text": "Dim"}]}
    reviews = crowdvoice.read(save(json.dumps(document), "a.json"))
    assert list(reviews["text"] + reviews["extra"]) == [
        'Hot{"list": "kettle"}',
        'Dim{"list": "lamp"}',
    ]
    path = save(json.dumps(document | {"lamp": [{"body": "Dim"}]}), "a.json")
    assert list(crowdvoice.read(path, mapping={"text": "body"})["text"]) == ["Dim"]


def test_replies_at_any_depth_are_comments_on_the_same_item(save):
    def comment(text, *replies):
        return {"kind": "t1", "data": {"body": text, "replies": replies and listing(*replies)}}

    def listing(*children):
        return {"kind": "Listing", "data": {"children": list(children)}}

    forum = [listing(comment("First", comment("Second", comment("Third"))), comment("Fourth"))]
    assert list(crowdvoice.read(save(json.dumps(forum), "a.json"))["text"]) == [
        "First",
        "Second",
        "Third",
        "Fourth",
    ]
    thread = [{"video_id": "v", "text": "First", "replies": [{"text": "Second"}]}]
    assert list(crowdvoice.read(save(json.dumps(thread), "a.json"))["item_id"]) == ["v", "v"]


def test_half_an_emoji_becomes_a_replacement_character(save):
    assert crowdvoice.read(save('{"text": "Nice \\ud83d"}', "a.jsonl"))["text"][0] == "Nice \ufffd"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ('{"kettle": [{"text": "Hot"}], "lamp": [{"body": "Dim"}]}', "'kettle' and 'lamp'"),
        ('[{"text": ["Hot", "Loud"]}]', "holds lists"),
        ('[\n{"text": "Hot"},\n{"text": oops}]', "on line 3"),
        ('[{"text": "Hot"},', "never closed"),
        ('[{"text": "Hot"}, {"text": "Lou', "not valid JSON"),
        pytest.param("[" * 100_000, "nested too deep", id="deep"),
    ],
)
def test_a_document_that_would_lose_reviews_is_refused(save, document, cause):
    with pytest.raises(UserError, match=cause):
        crowdvoice.read(save(document, "a.json"))
