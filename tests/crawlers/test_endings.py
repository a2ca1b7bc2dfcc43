"""Every way a crawl can end. One crawling process visits a loopback site for each scenario."""

import gzip
import socket
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

from crowdvoice.config.sources import Source
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.records import has_crawled, last_crawls
from crowdvoice.crawlers.runner import crawl_sources
from tests.crawlers import pages
from tests.crawlers.loopback import NO_WAITS, Reply, fake_site, hang, redirect, stored_rows

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("crawl_endings")]

FIRST, SECOND = "/airline-reviews/fjord-air", "/airline-reviews/fjord-air/page/2/"
INDEX = "/review-pages/a-z-airline-reviews/"
PRODUCT, LIST = f"/dp/{pages.ASIN}", f"/product-reviews/{pages.ASIN}"
SONG = "/comments/R_SO_4_77"
FIRST_PAGE = pages.skytrax_page(pages.skytrax_reviews([4, 3]), SECOND)
LAST_PAGE = pages.skytrax_page(pages.skytrax_reviews([2, 1]))
TEN_REVIEWS = pages.amazon_reviews(range(10))
MEGABYTE = b" " * 1_000_000
NEIGHBOUR = SimpleNamespace(origin=None, robots_origin=None)
BAR_SECOND = f"User-agent: *\nDisallow: {SECOND}\n"
LONG_COMMENT = ("#" * 99 + "\n") * 5000
NEIGHBOURS_ROBOTS = {
    "/robots.txt": BAR_SECOND,
    "/down": Reply(status=500),
    **{f"/hop{left}": redirect(f"/hop{left - 1}") for left in range(2, 5)},
    "/hop1": redirect("/robots.txt"),
}


@dataclass
class Scenario:
    routes: dict
    ending: str
    rows: int
    detail: str = ""
    spider: str = "skytrax"
    path: str = FIRST
    settings: dict = field(default_factory=dict)


def second_page(answer, ending, detail="", *, rows=2, **settings):
    return Scenario({FIRST: FIRST_PAGE, SECOND: answer}, ending, rows, detail, settings=settings)


def robots(answer, ending, rows, detail="", **settings):
    routes = {"/robots.txt": answer, FIRST: FIRST_PAGE, SECOND: LAST_PAGE}
    return Scenario(routes, ending, rows, detail, settings=settings)


def amazon(path, routes, ending, rows, detail=""):
    return Scenario(routes, ending, rows, detail, "amazon", path)


def netease(routes, ending, rows, detail=""):
    return Scenario(routes, ending, rows, detail, "karaoke", SONG, {"preset": "netease"})


def index(middle_entry, ending, rows, detail):
    entries = [f"/lounge-reviews/{name}" for name in "abc"]
    answers = [pages.skytrax_page(pages.skytrax_reviews([3])), middle_entry, LAST_PAGE]
    routes = {INDEX: pages.skytrax_index(*entries), **dict(zip(entries, answers, strict=True))}
    return Scenario(routes, ending, rows, detail, path=INDEX)


def endless(chunk, pause, first=b""):
    def answer(handler):
        Reply(headers={"Content-Length": None})(handler)
        handler.wfile.write(first)
        while True:
            handler.wfile.write(chunk)
            time.sleep(pause)

    return answer


def to_neighbour(handler):
    redirect(NEIGHBOUR.origin + SECOND)(handler)


def link_to_neighbour(handler):
    Reply(pages.skytrax_page(pages.skytrax_reviews([2]), NEIGHBOUR.origin + SECOND))(handler)


def to_neighbours(path):
    return lambda handler: redirect(NEIGHBOUR.robots_origin + path)(handler)


def gzipped(body):
    return Reply(body, headers={"Content-Encoding": "gzip"})


SCENARIOS = {
    "finished": second_page(LAST_PAGE, "finished", rows=4),
    "compressed": second_page(gzipped(gzip.compress(LAST_PAGE.encode())), "finished", rows=4),
    "page limit": second_page(LAST_PAGE, "page limit", "max_pages is 1", max_pages=1),
    "airline without reviews": Scenario({FIRST: pages.skytrax_page("")}, "finished", 0),
    "product without reviews": amazon(PRODUCT, {PRODUCT: pages.amazon_product()}, "finished", 0),
    "song without comments": netease({SONG: pages.netease_page([], total=0)}, "finished", 0),
    "moved": Scenario({FIRST: redirect(SECOND), SECOND: LAST_PAGE}, "finished", 2),
    "cookie": Scenario(
        {FIRST: Reply(FIRST_PAGE, headers={"Set-Cookie": "a=b"}), SECOND: LAST_PAGE}, "finished", 4
    ),
    # robots.txt
    "barred": robots("User-agent: *\nDisallow: /", "robots.txt", 0),
    "barred by name": robots("User-agent: crowdvoice\nDisallow: /", "robots.txt", 0),
    "barred as Scrapy": robots(
        "User-agent: *\nAllow: /\n\nUser-agent: Scrapy\nDisallow: /", "robots.txt", 0
    ),
    "barred after a BOM": robots("\ufeffUser-agent: *\r\nDisallow: /", "robots.txt", 0),
    "barred midway": robots("User-agent: *\nDisallow: /*/page/", "robots.txt", 2, SECOND),
    "others barred": robots("User-agent: otherbot\nDisallow: /", "finished", 4),
    "robots.txt down": robots(Reply(status=500), "HTTP error", 0, "robots.txt could not be read"),
    "robots.txt busy": robots(Reply(status=429), "HTTP error", 0, "robots.txt could not be read"),
    "robots.txt forbidden": robots(Reply(BAR_SECOND, 403), "finished", 4),
    "robots.txt as 203": robots(Reply(BAR_SECOND, 203), "robots.txt", 2),
    "robots.txt elsewhere": robots(to_neighbours("/robots.txt"), "robots.txt", 2),
    "robots.txt five redirects away": robots(to_neighbours("/hop4"), "robots.txt", 2),
    "robots.txt missing elsewhere": robots(to_neighbours("/gone"), "finished", 4),
    "robots.txt down elsewhere": robots(to_neighbours("/down"), "HTTP error", 0, "status 500"),
    "robots.txt in a loop": robots(redirect("/robots.txt"), "finished", 4),
    "robots.txt behind a sign-in": robots(redirect("/ap/signin"), "finished", 4),
    "robots.txt at no address": robots(redirect("http://[oops"), "finished", 4),
    "long robots.txt": robots(LONG_COMMENT + BAR_SECOND, "robots.txt", 2, max_response_mb=0.1),
    "long robots.txt, compressed": robots(
        gzipped(gzip.compress((BAR_SECOND + LONG_COMMENT * 5).encode())),
        "robots.txt",
        2,
        max_response_mb=0.1,
    ),
    "endless robots.txt": robots(endless(MEGABYTE, 0, BAR_SECOND.encode()), "robots.txt", 2),
    "robots.txt cut in a rule": robots(
        f"\nAllow: {SECOND}".join([BAR_SECOND.ljust(2_000_000 - 8 - len(SECOND), "#"), "other"]),
        "robots.txt",
        2,
    ),
    "long Crawl-delay": robots("User-agent: *\nCrawl-delay: 9999", "HTTP error", 0, "max_wait"),
    "redirect to a barred page": Scenario(
        {"/robots.txt": "User-agent: *\nDisallow: /hidden", FIRST: redirect("/hidden")},
        "robots.txt",
        0,
    ),
    # Walls
    "sign-in page": amazon(LIST, {LIST: pages.SIGN_IN}, "sign-in", 0, "crowdvoice import"),
    "sign-in link": amazon(
        LIST, {LIST: pages.amazon_list(TEN_REVIEWS, "/ap/signin?return_to=x")}, "sign-in", 10
    ),
    "sign-in redirect": second_page(redirect("/ap/signin"), "sign-in"),
    "status 401": second_page(Reply(status=401), "sign-in"),
    "captcha midway": second_page(pages.ROBOT_CHECK, "robot check", SECOND),
    "captcha as 503": second_page(Reply(pages.ROBOT_CHECK, 503), "robot check"),
    "continue shopping": amazon(PRODUCT, {PRODUCT: pages.CONTINUE_SHOPPING}, "robot check", 0),
    "challenge header": second_page(Reply("", 403, {"cf-mitigated": "challenge"}), "robot check"),
    # HTTP
    "not found": second_page(Reply(status=404), "HTTP error", "status 404"),
    "always busy": second_page(Reply(status=503), "HTTP error", "status 503", retries=2),
    "busy, then free": second_page(
        [Reply(status=429, headers={"Retry-After": "0"}), Reply(status=503), LAST_PAGE],
        "finished",
        rows=4,
    ),
    "long Retry-After": second_page(
        Reply(status=429, headers={"Retry-After": "86400"}), "HTTP error", "max_wait_seconds"
    ),
    "hanging": Scenario(
        {FIRST: hang}, "HTTP error", 0, "timeout", settings={"timeout_seconds": 0.5, "retries": 0}
    ),
    "dripping": Scenario(
        {FIRST: endless(b" ", 0.05)},
        "HTTP error",
        0,
        "timeout",
        settings={"timeout_seconds": 0.5, "retries": 0},
    ),
    "endless": second_page(endless(MEGABYTE, 0), "HTTP error", "max_response", max_response_mb=3),
    "oversized": second_page(Reply(MEGABYTE), "HTTP error", "max_response", max_response_mb=0.5),
    "oversized when unpacked": second_page(
        gzipped(gzip.compress(MEGABYTE)), "HTTP error", "max_response_mb", max_response_mb=0.5
    ),
    "corrupt compression": second_page(gzipped(b"not gzip"), "HTTP error"),
    "broken off": second_page(Reply(LAST_PAGE, headers={"Content-Length": 99999}), "HTTP error"),
    "no answer": second_page(lambda handler: None, "HTTP error", "connection failed"),
    "redirect loop": second_page(redirect(SECOND), "HTTP error", "redirections"),
    "redirect off the site": second_page(to_neighbour, "HTTP error", "another site"),
    "link off the site": second_page(link_to_neighbour, "HTTP error", "another site", rows=3),
    "API refusal": netease({SONG: '{"code": -460, "msg": "慢一点"}'}, "HTTP error", 0, "慢一点"),
    # Paging
    "every page is the first": second_page(FIRST_PAGE, "repeated page", SECOND),
    "link back": second_page(
        pages.skytrax_page(pages.skytrax_reviews([2]), FIRST), "repeated page", rows=3
    ),
    "a long next link": Scenario(
        {FIRST: FIRST_PAGE.replace(SECOND, f"{SECOND}?after={'x' * 3000}"), SECOND: LAST_PAGE},
        "finished",
        4,
    ),
    "a next link to no port": Scenario(
        {FIRST: FIRST_PAGE.replace(SECOND, "http://127.0.0.1:port/")}, "crashed", 2, "ValueError"
    ),
    "offset ignored": netease({SONG: pages.netease_page([2, 1], more=True)}, "repeated page", 2),
    "fewer rows than asked for": netease(
        {
            f"{SONG}?limit=100": pages.netease_page([5, 4, 3], more=True, hot=[1]),
            f"{SONG}?limit=100&offset=3": pages.netease_page([2, 1], total=5),
        },
        "finished",
        5,
    ),
    "stops long before its total": netease(
        {SONG: pages.netease_page([2, 1], total=9000)}, "page limit", 2, "only 2 of the 9,000"
    ),
    "ten-page cap": amazon(
        LIST, {LIST: pages.amazon_list(TEN_REVIEWS, written=212)}, "page limit", 10, "of the 212"
    ),
    # Layout
    "pager changed": amazon(
        LIST,
        {LIST: pages.amazon_list(TEN_REVIEWS, written=212, pager=False)},
        "layout not recognised",
        10,
        "no link",
    ),
    "markup drift": second_page(LAST_PAGE.replace("article", "section"), "layout not recognised"),
    "empty body": second_page("", "layout not recognised"),
    "an image": second_page(
        Reply(b"\x89PNG\0\0", headers={"Content-Type": "image/png"}), "layout not recognised"
    ),
    "HTML for JSON": netease({SONG: "<p>Back soon</p>"}, "layout not recognised", 0, "not JSON"),
    # Indexes
    "one entry gone": index(Reply(status=404), "HTTP error", 3, "/lounge-reviews/b"),
    "turned away midway": index(pages.ROBOT_CHECK, "robot check", 1, "/lounge-reviews/b"),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("endings"))
    with ExitStack() as stack:
        neighbour = stack.enter_context(fake_site({SECOND: LAST_PAGE}))
        NEIGHBOUR.origin = neighbour.origin
        NEIGHBOUR.robots_origin = stack.enter_context(fake_site(NEIGHBOURS_ROBOTS)).origin
        sites = {name: stack.enter_context(fake_site(s.routes)) for name, s in SCENARIOS.items()}
        sources = {
            name: sites[name].source(each.spider, each.path, domain=name, **each.settings)
            for name, each in SCENARIOS.items()
        }
        not_listening = stack.enter_context(socket.socket())
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}{FIRST}"
        sources["refused"] = Source(spider="skytrax", urls=[url], **NO_WAITS)
        records = dict(zip(sources, crawl_sources(workspace, list(sources.values())), strict=True))
    return SimpleNamespace(
        workspace=workspace,
        sites=sites,
        sources=sources,
        records=records,
        neighbour=neighbour,
        rows=stored_rows(workspace),
    )


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_ending_is_named_and_the_rows_so_far_are_kept(crawled, name):
    scenario, record = SCENARIOS[name], crawled.records[name]
    assert (record.ending, record.new_rows) == (scenario.ending, scenario.rows), record.detail
    assert scenario.detail in record.detail
    assert sum(row["domain"] == name for row in crawled.rows) == scenario.rows
    assert record.failed == (scenario.ending not in {"finished", "page limit"})
    assert has_crawled(crawled.workspace, crawled.sources[name]) != record.failed


def test_a_site_that_is_down_is_a_failure(crawled):
    assert "FAILED, HTTP error" in crawled.records["refused"].describe()
    assert "refused" in crawled.records["refused"].detail


def test_the_records_are_kept(crawled):
    assert last_crawls(crawled.workspace) == list(crawled.records.values())


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("finished", [FIRST, SECOND]),
        ("barred as Scrapy", []),
        ("robots.txt down", ["/robots.txt"] * 3),
        ("robots.txt elsewhere", [FIRST]),
        ("robots.txt in a loop", ["/robots.txt"] * 10 + [FIRST, SECOND]),
        ("robots.txt behind a sign-in", [FIRST, SECOND]),
        ("redirect to a barred page", [FIRST]),
        ("sign-in link", [f"{LIST}?sortBy=recent"]),
        ("sign-in redirect", [FIRST, SECOND]),
        ("captcha as 503", [FIRST, SECOND]),
        ("not found", [FIRST, SECOND]),
        ("always busy", [FIRST, SECOND, SECOND, SECOND]),
        ("long Retry-After", [FIRST, SECOND]),
        ("oversized", [FIRST, SECOND]),
        ("turned away midway", [INDEX, "/lounge-reviews/a", "/lounge-reviews/b"]),
    ],
)
def test_nothing_more_is_requested(crawled, name, paths):
    assert crawled.sites[name].paths == ["/robots.txt", *paths]


def test_no_request_leaves_the_start_site(crawled):
    assert crawled.neighbour.paths == []


def test_every_request_names_the_crawler_and_carries_no_cookie(crawled):
    sent = [headers for site in crawled.sites.values() for headers in site.headers]
    (agent,) = {headers["User-Agent"] for headers in sent}
    assert agent.startswith("crowdvoice/") and "Scrapy/" in agent and "Mozilla" not in agent
    assert not any(name in each for each in sent for name in ("Cookie", "Authorization", "Referer"))
