"""What test_endings.py cannot show on loopback. Nothing here is requested."""

import asyncio
from types import SimpleNamespace

import pytest
from scrapy import Request
from scrapy.http import Response

from crowdvoice.crawlers import robots
from crowdvoice.crawlers.endings import CrawlError
from crowdvoice.crawlers.sites import Site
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
    bodies = iter([b"", b"User-agent: *\nDisallow: /"])

    async def download(request):
        return Response(request.url, body=next(bodies))

    spider = SkytraxSpider(None, Site(), download=download, settings={"USER_AGENT": "crowdvoice"})
    signals = SimpleNamespace(connect=lambda *_: None)
    middleware = robots.ObeyRobots(SimpleNamespace(spider=spider, signals=signals))

    def ask(hour):
        monkeypatch.setattr(robots, "monotonic", lambda: hour * 3600)
        asyncio.run(middleware.process_request(Request("https://reviews.test/page")))

    ask(0)
    ask(23)
    with pytest.raises(CrawlError, match="bars this crawler"):
        ask(25)
