"""What test_endings.py cannot show on loopback. Nothing here is requested."""

from types import SimpleNamespace

import pytest
from scrapy import Request
from scrapy.http import Response

from crowdvoice.crawlers import robots
from crowdvoice.crawlers.endings import CrawlError
from crowdvoice.crawlers.site_state import SiteState
from crowdvoice.crawlers.spiders.skytrax import SkytraxSpider

URL = "https://reviews.test/robots.txt"


def moved(location):
    return Response(URL, 301, {"Location": location})


@pytest.mark.parametrize("host", ["127.0.0.1:4200", "localhost", "10.0.0.5", "[::1]"])
def test_a_public_site_cannot_send_the_crawler_to_a_private_address(host):
    assert robots.redirect_target(moved("//cdn.test/r.txt")) == "https://cdn.test/r.txt"
    with pytest.raises(CrawlError, match="private address"):
        robots.redirect_target(moved(f"http://{host}/"))


def test_a_crawl_that_lasts_over_a_day_reads_the_rules_again(monkeypatch):
    spider = SkytraxSpider(None, SiteState(), settings={"USER_AGENT": "crowdvoice"})
    middleware = robots.ObeyRobots(SimpleNamespace(spider=spider))
    page = Request("https://reviews.test/page")

    def ask(hour):
        monkeypatch.setattr(robots, "monotonic", lambda: hour * 3600)
        return middleware.process_request(page)

    def answer(request, body):
        assert request.url == URL
        assert middleware.process_response(request, Response(URL, body=body)) is page

    answer(ask(0), b"")
    assert ask(23) is None
    answer(ask(25), b"User-agent: *\nDisallow: /")
    with pytest.raises(CrawlError, match="bars this crawler"):
        ask(25)
