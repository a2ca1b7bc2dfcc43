"""robots.txt, as RFC 9309 has it: a missing one allows everything, and an unreachable one nothing.

Scrapy's own middleware allows everything when the file cannot be fetched, and ignores Crawl-delay.
"""

from ipaddress import ip_address
from time import monotonic
from urllib.parse import urljoin, urlsplit

from protego import Protego
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Response

from crowdvoice.core.proxies import is_loopback
from crowdvoice.crawlers.endings import CrawlError, Ending
from crowdvoice.crawlers.middleware import Middleware
from crowdvoice.crawlers.parsers.block_pages import is_sign_in_url
from crowdvoice.crawlers.site_state import Robots
from crowdvoice.crawlers.spiders.base import FOR_ROBOTS_TXT

# The RFC asks for at least five redirects and 500 KiB, and for a fresh copy after a day.
REDIRECTS, PARSED_BYTES, FRESH_SECONDS = 10, 2_000_000, 24 * 3600
UNPACKED_BYTES = 50 * PARSED_BYTES


class ObeyRobots(Middleware):
    """Schedules a request for robots.txt in place of a page's, and the page's again after it."""

    def process_request(self, request: Request) -> Request | None:
        if FOR_ROBOTS_TXT in request.meta:
            return None
        url = urljoin(request.url, "/robots.txt")
        if url not in self.site.robots or monotonic() > self.site.robots[url].fresh_until:
            return _robots_request(url, request, REDIRECTS)
        rules, agent = self.site.robots[url].rules, self.spider.settings["USER_AGENT"]
        self.site.crawl_delay = rules.crawl_delay(agent) or 0.0
        if not rules.can_fetch(request.url, agent):
            raise CrawlError(Ending.ROBOTS_TXT, "the site's robots.txt bars this crawler from it")
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:
        """Redirects may lead to any host. Those that lead to no file mean that there is none."""
        if FOR_ROBOTS_TXT not in request.meta:
            return response
        page: Request = request.meta[FOR_ROBOTS_TXT]
        is_found, redirects_left = response.status < 300, request.meta["redirects_left"]
        if not is_found and (target := redirect_target(response)) and redirects_left:
            return _robots_request(target, page, redirects_left - 1)
        rules = Protego.parse(_whole_lines(response.body) if is_found else "")
        url = urljoin(page.url, "/robots.txt")
        self.site.robots[url] = Robots(rules, monotonic() + FRESH_SECONDS)
        return page


class LimitRobotsSize(Middleware):
    """Stands between the download and its unpacking, to put a limit of its own on each."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._stop_when_long, signals.bytes_received)

    def process_request(self, request: Request) -> None:
        if FOR_ROBOTS_TXT in request.meta:
            # Scrapy's limit drops the whole file, and its beginning still counts.
            request.meta.update(download_maxsize=0, received=0)

    def process_response(self, request: Request, response: Response) -> Response:
        if FOR_ROBOTS_TXT in request.meta:
            request.meta["download_maxsize"] = UNPACKED_BYTES
        return response

    def _stop_when_long(self, data: bytes, request: Request) -> None:
        if FOR_ROBOTS_TXT in request.meta:
            request.meta["received"] += len(data)
            if request.meta["received"] > PARSED_BYTES:
                raise StopDownload(fail=False)


def _robots_request(url: str, page: Request, redirects_left: int) -> Request:
    meta = {FOR_ROBOTS_TXT: page, "redirects_left": redirects_left, "dont_redirect": True}
    return Request(url, errback=page.errback, meta=meta, dont_filter=True)


def redirect_target(response: Response) -> str | None:
    """Where a response for robots.txt sends us on to, if the file could be there."""
    location = response.headers.get("Location")
    if response.status >= 400 or not location:
        return None
    try:
        target = urljoin(response.url, location.decode(errors="replace"))
        target = Request(target).url if target.startswith(("http://", "https://")) else ""
    except ValueError:
        return None
    if not target or is_sign_in_url(target):
        return None
    if _is_private(target) and not _is_private(response.url):
        raise CrawlError(Ending.HTTP_ERROR, "it leads to a private address")
    return target


def _is_private(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return is_loopback(host)


def _whole_lines(body: bytes) -> str:
    """Half of an Allow line would allow more than the whole one does."""
    if len(body) > PARSED_BYTES:
        body = body[: max(body.rfind(end, 0, PARSED_BYTES) for end in b"\r\n") + 1]
    return body.decode("utf-8-sig", errors="replace")
