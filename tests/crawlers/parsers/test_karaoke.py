import json
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from urllib.parse import parse_qs, unquote, urlsplit

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.config.karaoke_api import PRESETS, KaraokeApi, Work
from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.crawlers.endings import CrawlError, UnknownLayoutError
from crowdvoice.crawlers.messages import EVENT, PageRead
from crowdvoice.crawlers.parsers.karaoke import first_listing, parse_page
from crowdvoice.crawlers.parsers.page import Item
from tests.crawlers.pages import netease_comment, netease_page

URL = "https://sing.example/api/list"
WORK = Item("karaoke", "w1", grade=2)
SAMPLE, NETEASE = (KaraokeApi.model_validate(PRESETS[name]) for name in ("sample", "netease"))
ROW = {"id": 1, "text": "Bravo"}


def comments_page(answer, url=URL, **fields):
    api = KaraokeApi(comments={"rows": "data.rows", "id": "id", "text": "text", **fields})
    return parse_page(json.dumps({"data": answer}), url, api, WORK)


def test_the_netease_preset():
    start = first_listing(f"{URL}/R_SO_4_186016", NETEASE, Work(singer="甲", song="乙", grade=3))
    assert start.url == f"{URL}/R_SO_4_186016?limit=100"
    assert start.item == Item("karaoke", "186016", "乙 – 甲", "甲", "乙", 3)
    page = parse_page(netease_page([9], more=True, hot=[2], total=40), URL, NETEASE, start.item)
    (comment,) = page.reviews
    assert (comment.review_id, comment.text, comment.author) == ("9", "第9遍", "7")
    assert (comment.item_id, comment.grade, comment.helpful_votes) == ("186016", 3, 2)
    assert comment.posted_at == datetime.fromtimestamp(1_700_000_009, UTC)
    assert ([each.review_id for each in page.pinned], page.total) == (["2"], 40)


def test_without_a_pattern_the_work_is_named_by_its_address_less_the_paging():
    assert first_listing(f"{URL}?rec=5&offset=20", NETEASE, None).item.item_id == "/api/list?rec=5"


@pytest.mark.parametrize(
    ("paging", "query", "answer", "next_query"),
    [
        ({"style": "offset"}, "", {"rows": [ROW] * 2}, "?p=2"),
        ({"style": "offset"}, "?limit=500&p=20", {"rows": [ROW] * 20}, "?limit=500&p=40"),
        ({"style": "offset"}, "?p=2", {"rows": []}, None),
        ({"style": "page"}, "", {"rows": [ROW]}, "?p=2"),
        ({"style": "page", "first_page": 0}, "", {"rows": [ROW]}, "?p=1"),
        ({"style": "page", "more": "data.more"}, "?p=4", {"rows": [ROW], "more": 1}, "?p=5"),
        ({"style": "page", "more": "data.more"}, "?p=4", {"rows": [ROW], "more": 0}, None),
        ({"style": "cursor"}, "", {"rows": [ROW], "next": 15}, "?p=15"),
        ({"style": "cursor"}, "?p=15", {"rows": [ROW], "next": -1}, None),
        ({"style": "cursor"}, "?p=15", {"rows": [], "next": 15}, None),
        ({"style": "cursor", "more": "data.more"}, "", {"rows": [], "next": 3, "more": 1}, "?p=3"),
    ],
)
def test_paging(paging, query, answer, next_query):
    paging = {"parameter": "p", "cursor": "data.next", **paging}
    page = comments_page(answer, URL + query, paging=paging)
    assert page.next_url == (next_query and URL + next_query)


OPAQUE = st.text(st.characters(codec="utf-8"), max_size=12).map(lambda text: f"a{text}z")


@given(OPAQUE)
def test_a_cursor_stays_one_query_value(cursor):
    paging = {"style": "cursor", "parameter": "p", "cursor": "data.next"}
    page = comments_page({"rows": [ROW], "next": cursor}, paging=paging)
    assert parse_qs(urlsplit(page.next_url).query) == {"p": [cursor]}


@given(OPAQUE)
def test_a_works_id_stays_one_path_segment(work_id):
    (listing,) = parse_page(json.dumps({"works": [{"id": work_id}]}), URL, SAMPLE, None).listings
    segments = urlsplit(listing.url).path.split("/")
    assert list(map(unquote, segments)) == ["", "api", "works", work_id, "comments"]


def test_a_sites_grades_are_mapped_and_an_unknown_one_is_named():
    works = {**PRESETS["sample"]["works"], "grades": {"A++": 3, 60: 1}}
    api = KaraokeApi.model_validate({**PRESETS["sample"], "works": works})

    def grade_of(grade):
        body = json.dumps({"works": [{"id": 1, "grade": grade}]})
        return parse_page(body, URL, api, None).items[0].grade

    assert [grade_of(grade) for grade in ("A++", 60, None)] == [3, 1, None]
    with pytest.raises(UnknownLayoutError, match=r"'B' is not in api\.works\.grades"):
        grade_of("B")


@pytest.mark.parametrize(
    "time",
    [1700000000, 1700000000000, "1700000000", "2023-11-14 22:13:20", "2023-11-15T06:13:20+08:00"],
)
def test_times_in_any_usual_form(time):
    (comment,) = comments_page({"rows": [{**ROW, "at": time}]}, time="at").reviews
    assert comment.posted_at == datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"rows": "comments"}, "no list at 'comments'; it has ['data']"),
        ({"id": "key"}, "'key'"),
        ({"text": "body"}, "'body'"),
        ({"text": "@"}, "list or object"),
        ({"time": "when"}, "'when'"),
        ({"time": "text"}, "should be a time"),
        ({"likes": "length(id)"}, "does not fit"),
    ],
)
def test_a_path_that_does_not_fit_is_named(fields, named):
    with pytest.raises(UnknownLayoutError) as error:
        comments_page({"rows": [ROW] * 3}, **fields)
    assert named in error.value.detail


@pytest.mark.parametrize(("code", "comment_id"), [("200", "12"), (200.0, 12.0), (None, 12)])
def test_numbers_may_be_written_in_any_way(code, comment_id):
    answer = {"code": code, "comments": [{**netease_comment(1), "commentId": comment_id}]}
    assert parse_page(json.dumps(answer), URL, NETEASE, WORK).reviews[0].review_id == "12"


def test_a_lone_sticker_is_no_layout_change():
    assert comments_page({"rows": [{"id": 1, "text": None}]}).reviews[0].text == ""


def test_half_an_emoji_is_dropped():
    assert comments_page({"rows": [{"id": 1, "text": "好\ud83d"}]}).reviews[0].text == "好"


ODD_TIMES = st.sampled_from(["0001-01-01T00:00:00+08:00", "9999-12-31T23:59:59-08:00", 2**63])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | ODD_TIMES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


@given(st.sampled_from([*netease_comment(1), "more", "total", "hotComments", "code"]), JSON)
def test_any_value_anywhere_is_stored_or_named(key, value):
    answer = {"code": 200, "comments": [{**netease_comment(1), key: value}], key: value}
    with suppress(CrawlError):
        page = parse_page(json.dumps(answer), URL, NETEASE, WORK)
        sent = EVENT.validate_json(EVENT.dump_json(PageRead(reviews=page.reviews, items=[])))
        assert len(pa.Table.from_pylist(list(map(asdict, sent.reviews)), DRAFT_SCHEMA)) == 1
