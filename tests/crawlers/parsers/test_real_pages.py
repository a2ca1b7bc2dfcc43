"""Real pages, where they lie beside the checkout. They are only parsed: no link is followed."""

import json

import pytest

from crowdvoice.config.karaoke_api import PRESETS, KaraokeApi
from crowdvoice.core.errors import UserError
from crowdvoice.crawlers.parsers import amazon, karaoke, skytrax
from crowdvoice.crawlers.parsers.block_pages import is_sign_in_url
from crowdvoice.crawlers.parsers.page import Item
from crowdvoice.crawlers.saved_pages import read_saved_page

WALLS = {"robot_check": "is a robot check page", "sign_in": "is a sign-in page"}


@pytest.fixture
def real_pages(shared):
    expected = json.loads((shared / "pages" / "expected.json").read_bytes())
    return [
        (name, (shared / "pages" / name).read_text(encoding="utf-8"), values)
        for name, values in expected.items()
    ]


def test_each_blocked_page_is_named(real_pages):
    blocked = [page for page in real_pages if page[2]["kind"] in WALLS]
    assert blocked
    for name, html, expected in blocked:
        with pytest.raises(UserError, match=WALLS[expected["kind"]]):
            read_saved_page(html, name)


def test_each_other_page_gives_the_expected_values(real_pages):
    readable = [page for page in real_pages if page[2]["kind"] not in WALLS]
    assert readable
    for name, html, expected in readable:
        rows = read_saved_page(html, name).to_pylist()
        assert len(rows) == expected["count"], name
        assert [row["review_id"] for row in rows if not row["text"]] == expected["empty_body_ids"]
        if rows:
            assert_review(rows[0], expected["first"])
            assert_review(rows[-1], expected["last"])
        next_url = (amazon if name.startswith("amazon") else skytrax).parse_page(html).next_url
        assert next_url == expected["next_url"], name
        assert is_sign_in_url(next_url or "") == expected.get("next_is_sign_in", False), name


def assert_review(row, expected):
    found = {
        "id": row["review_id"],
        "rating": row["rating"],
        "date": row["posted_at"].date().isoformat(),
        "title": row["title"],
        "body60": " ".join(row["text"].split())[:60],
    }
    assert found == {name: expected[name] for name in found}
    assert json.loads(row["extra"] or "{}").get("dateline") == expected.get("date_raw")
    if "verified_label" in expected:
        assert row["verified"] == {"Trip Verified": True, None: None}[expected["verified_label"]]


def test_the_netease_response(shared):
    path = shared / "pages" / "karaoke" / "netease_song_comments_2019.json"
    body, api = path.read_text(encoding="utf-8"), KaraokeApi.model_validate(PRESETS["netease"])
    page = karaoke.parse_page(body, "/song?limit=100", api, Item("karaoke", "song"))
    answer = json.loads(body)
    assert [(each.review_id, each.text) for each in page.reviews + page.pinned] == [
        (str(row["commentId"]), row["content"].strip())
        for row in answer["comments"] + answer["hotComments"]
    ]
    assert (page.next_url, page.total) == ("/song?limit=100&offset=1", answer["total"])
