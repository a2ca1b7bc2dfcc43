"""Downloader middleware: stay on the site, wait, back off, and name failures.

Scrapy's own retry middleware retries at once and ignores Retry-After.
"""

import asyncio
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic
from typing import Self
from urllib.parse import urlsplit

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse

from crowdvoice.core.proxies import proxy_for
from crowdvoice.crawlers.endings import TOO_LARGE, BlockedError, CrawlError, Ending
from crowdvoice.crawlers.messages import LongWait, send_to_runner
from crowdvoice.crawlers.parsers.block_pages import (
    is_sign_in_url,
    raise_if_blocked,
    robot_check_error,
    sign_in_error,
)
from crowdvoice.crawlers.spiders.base import FOR_ROBOTS_TXT, ListingSpider
from crowdvoice.crawlers.urls import site_of

RETRY_STATUSES = {408, 429, 500, 502, 503, 504, 522, 524}
# The site as a whole is refusing, so an index's other entries would fare no better.
BLOCKED_STATUSES = {403, 429, 503}
CHALLENGE_HEADERS = ["cf-mitigated", "x-amzn-waf-action"]
LONG_WAIT_SECONDS = 10
TRANSIENT_ERRORS: dict[type[Exception], str] = {
    exceptions.DownloadTimeoutError: "no complete answer within timeout_seconds",
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.CannotResolveHostError: "the host name is unknown",
    exceptions.ResponseDataLossError: "the response broke off",
    exceptions.DownloadFailedError: "the connection failed, or its certificate is not valid",
}


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, ListingSpider)
        self.spider = crawler.spider
        self.job = crawler.spider.job
        self.site = crawler.spider.site

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


class StayOnSite(Middleware):
    """Follows no link or redirect to another site or to a sign-in page, but for robots.txt."""

    def process_request(self, request: Request) -> None:
        if FOR_ROBOTS_TXT in request.meta:
            return
        if request.url != self.job.address and is_sign_in_url(request.url):
            raise sign_in_error()
        if site_of(request.url) != site_of(Request(self.job.address).url):
            elsewhere = urlsplit(request.url).netloc
            raise CrawlError(
                Ending.HTTP_ERROR,
                f"it leads to another site, {elsewhere}; to crawl that one, give its address",
            )


class ChooseProxy(Middleware):
    """Anew for each request. Scrapy would keep its choice across a redirect to another host."""

    def process_request(self, request: Request) -> None:
        request.meta["proxy"] = proxy = proxy_for(request.url)
        # Going round it would show the site an address that the user meant to keep from it.
        if proxy and proxy.startswith("socks"):
            raise BlockedError(
                Ending.HTTP_ERROR,
                "the spiders cannot use a SOCKS proxy; set HTTPS_PROXY to an HTTP one, or list "
                "the site in NO_PROXY",
            )


class BackOff(Middleware):
    """Retries what may pass, ever more slowly, and turns every other failure into an ending."""

    def process_response(self, request: Request, response: Response) -> Request | Response:
        status = response.status
        if status == 200:
            return response
        if FOR_ROBOTS_TXT in request.meta and status < 500 and status not in RETRY_STATUSES:
            return response
        _raise_if_blocked(response)
        if status in RETRY_STATUSES:
            asked = retry_after_seconds(response.headers.get("Retry-After") or b"")
            self.site.closed_until = monotonic() + asked
            if retry := self._retry(request):
                return retry
        error = BlockedError if status in BLOCKED_STATUSES else CrawlError
        raise error(Ending.HTTP_ERROR, f"status {status}")

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, CrawlError):
            return None
        if isinstance(exception, exceptions.DownloadCancelledError):
            raise CrawlError(Ending.HTTP_ERROR, TOO_LARGE)
        if retry := self._retry(request):
            return retry
        raise CrawlError(Ending.HTTP_ERROR, TRANSIENT_ERRORS.get(type(exception), repr(exception)))

    def _retry(self, request: Request) -> Request | None:
        source, retries = self.job.source, request.meta.get("retries", 0)
        if retries >= source.retries:
            return None
        backoff = min(source.backoff_seconds * 2**retries, source.max_wait_seconds)
        self.site.closed_until = max(self.site.closed_until, monotonic() + backoff)
        return request.replace(meta={**request.meta, "retries": retries + 1})


class Throttle(Middleware):
    """Waits out the source's delay, the site's Crawl-delay, and any back-off."""

    async def process_request(self, request: Request) -> None:
        source, asked = self.job.source, self.site.seconds_asked()
        if asked > source.max_wait_seconds:
            raise BlockedError(
                Ending.HTTP_ERROR,
                f"the site asks for a wait of {asked:,.0f} s, more than max_wait_seconds",
            )
        delay = self.site.last_request_ended + source.delay_seconds - monotonic()
        if asked > LONG_WAIT_SECONDS:
            send_to_runner(LongWait(seconds=asked))
        await asyncio.sleep(max(asked, delay, 0))

    def process_response(self, request: Request, response: Response) -> Response:
        self.site.last_request_ended = monotonic()
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if not isinstance(exception, CrawlError):
            self.site.last_request_ended = monotonic()


def _raise_if_blocked(response: Response) -> None:
    if any(name in response.headers for name in CHALLENGE_HEADERS):
        raise robot_check_error()
    if response.status == 401:
        raise sign_in_error()
    # A "not found" page is short, and may well have a sign-in form in its header.
    if isinstance(response, TextResponse) and response.status not in {404, 410}:
        raise_if_blocked(response.text)


def retry_after_seconds(header: bytes) -> float:
    """The wait that a Retry-After header asks for, in seconds or as a date; else 0."""
    value = header.decode("latin-1").strip()
    if value.isdecimal():
        return float(value)
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return 0.0
    return max((moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
