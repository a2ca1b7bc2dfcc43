import json

import pytest

import crowdvoice
from crowdvoice import UserError
from crowdvoice.crawlers.endings import Ending, UnknownLayoutError
from crowdvoice.crawlers.parsers.appstore import feed_url, parse_page
from tests.crawlers.loopback import NO_WAITS, Reply, stored_rows

FEED = "/gb/rss/customerreviews/page={}/id=42/sortby=mostrecent/json"


def entry(number):
    labels = {"id": number, "im:rating": 2, "im:version": "3.1", "im:voteSum": 4, "title": "Hm"}
    labels |= {"content": f"Crash {number}", "updated": "2024-03-14T10:00:00-07:00"}
    own = {key: {"label": str(value)} for key, value in labels.items()}
    return own | {"author": {"name": {"label": f"user {number}"}}}


def feed(entries, last=None):
    links = [{"attributes": {"rel": "last", "href": f"https://x/page={last}/xml" if last else ""}}]
    return json.dumps({"feed": {"link": links} | ({"entry": entries} if entries else {})})


@pytest.mark.parametrize(
    "address",
    [
        "https://apps.apple.com/GB/app/id7-tips/id42?l=en",
        "https://itunes.apple.com/gb/rss/customerreviews/id=42/xml",
    ],
)
def test_an_apps_page_leads_to_its_feed(address):
    assert feed_url(address) == "https://itunes.apple.com" + FEED.format(1)


def test_a_page_may_have_one_entry_or_none_and_may_start_with_the_app():
    url = "https://x" + FEED.format(1)
    [review] = parse_page(feed(entry(1)), url).reviews
    assert (review.item_id, review.rating, review.helpful_votes) == ("42", 2, 4)
    assert json.loads(review.extra) == {"country": "gb", "version": "3.1"}
    named = parse_page(feed([{"im:name": {"label": "Timer"}}, entry(1)]), url)
    assert [each.item_name for each in named.reviews] == ["Timer"]
    assert [parse_page(feed([], last), url).has_more for last in (None, 3)] == [False, True]
    for body in ("<html>", "[]", feed([{"id": 1}])):
        with pytest.raises(UnknownLayoutError):
            parse_page(body, url)


def test_an_address_with_no_app_is_refused(workspace):
    with pytest.raises(UserError, match="names no app"):
        crowdvoice.crawl("appstore", "https://apps.apple.com/gb/charts", workspace.root)


@pytest.mark.slow
def test_a_crawl_stops_at_the_tenth_page_then_catches_up_and_obeys_robots_txt(
    workspace, serve_routes
):
    pages = {FEED.format(n): feed([entry(50 * n + x) for x in range(50)], 10) for n in range(1, 11)}
    site = serve_routes(pages | {FEED.format(11): Reply(status=400)})
    barred = serve_routes(pages | {"/robots.txt": "User-agent: *\nDisallow: /*/rss/*\n"})
    urls = [f"{each.origin}/gb/app/timer/id42" for each in (site, barred)]
    first, refused = crowdvoice.crawl("appstore", urls, workspace.root, **NO_WAITS)
    assert (first.ending, len(stored_rows(workspace))) == (Ending.FINISHED, 500)
    assert "latest 500" in first.describe() and FEED.format(11) not in site.paths
    assert (refused.ending, barred.paths) == (Ending.ROBOTS_TXT, ["/robots.txt"])
    [again] = crowdvoice.crawl("appstore", urls[0], workspace.root, **NO_WAITS)
    assert (again.ending, site.paths.count(FEED.format(2))) == (Ending.CAUGHT_UP, 1)
