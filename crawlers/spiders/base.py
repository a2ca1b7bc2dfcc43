"""What the spiders share: one request at a time through each listing, and a reason for each end."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response, TextResponse
from twisted.python.failure import Failure

from crowdvoice.crawlers.endings import (
    TOO_LARGE,
    BlockedError,
    CrawlError,
    Ending,
    UnknownLayoutError,
)
from crowdvoice.crawlers.messages import Event, Job, ListingEnded, PageRead, send_to_runner
from crowdvoice.crawlers.pagination import Paginator
from crowdvoice.crawlers.parsers.block_pages import raise_if_blocked
from crowdvoice.crawlers.parsers.page import Listing, Page
from crowdvoice.crawlers.site_state import SiteState
from crowdvoice.crawlers.urls import site_path

# The key of a request's meta that marks one for robots.txt, and holds the request that awaits it.
FOR_ROBOTS_TXT = "for_robots_txt"


class ListingSpider(Spider, ABC):
    """Crawls one start URL. Its items are the events of crawlers.messages, in order.

    Each callback and errback schedules at most one request, so no two are ever under way.
    """

    def __init__(self, job: Job, site: SiteState, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.job = job
        self.site = site
        self._waiting: deque[Listing] = deque()
        self._queued: set[str] = set()

    @abstractmethod
    def parse_page(self, text: str, url: str, listing: Listing) -> Page: ...

    def first_listing(self) -> Listing:
        return Listing(self.job.address)

    async def start(self) -> AsyncIterator[Event | Request]:
        self._queue([self.first_listing()])
        self._open_listing()
        for output in self._next_page():
            yield output

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Event | Request]:
        try:
            page = self._paginator.read(self._read(response))
        except Exception as error:
            self._fail(error)
        else:
            self._queue(page.listings)
            yield PageRead(reviews=page.reviews, items=page.items)
        yield from self._next_page()

    def download_failed(self, failure: Failure) -> Iterator[Event | Request]:
        error = failure.value
        if not isinstance(error, CrawlError):
            # Bad redirects and bad compression, which no middleware's process_exception sees.
            problem = TOO_LARGE if "DOWNLOAD_MAXSIZE" in str(error) else str(error)
            error = CrawlError(Ending.HTTP_ERROR, problem)
        if FOR_ROBOTS_TXT in failure.request.meta:  # type: ignore[attr-defined]
            error = BlockedError(error.ending, f"robots.txt could not be read: {error.detail}")
        self._fail(error)
        yield from self._next_page()

    def closed(self, reason: str) -> None:
        """Scrapy calls a crawl finished even if it dropped a request."""
        if self._queued and not self._paginator.ended:
            send_to_runner(self._paginator.fail(Ending.CRASHED, "Scrapy dropped the request"))

    def _queue(self, listings: list[Listing]) -> None:
        unqueued = {new.url: new for new in listings if new.url not in self._queued}
        self._queued.update(unqueued)
        self._waiting.extend(unqueued.values())

    def _open_listing(self) -> None:
        self._listing = self._waiting.popleft()
        checkpoint = self.job.checkpoints.get(site_path(self._listing.url))
        self._paginator = Paginator(self._listing.url, checkpoint, self.job.source.max_pages)

    def _next_page(self) -> Iterator[Event | Request]:
        """The ending of each listing that has one, then the next request, if any is left."""
        while isinstance(step := self._paginator.ended or self._request(), ListingEnded):
            yield step
            if not self._waiting:
                return
            self._open_listing()
        yield step

    def _request(self) -> Request | ListingEnded:
        try:
            # The paginator names a repeated page, which Scrapy's filter would drop in silence.
            return Request(self._paginator.url, errback=self.download_failed, dont_filter=True)
        except ValueError as error:
            return self._fail(error)

    def _read(self, response: Response) -> Page:
        if not isinstance(response, TextResponse):
            raise UnknownLayoutError("the response is not text")
        try:
            return self.parse_page(response.text, response.url, self._listing)
        except UnknownLayoutError:
            raise_if_blocked(response.text)
            raise

    def _fail(self, error: Exception) -> ListingEnded:
        if isinstance(error, BlockedError):
            self._waiting.clear()
        if isinstance(error, CrawlError):
            return self._paginator.fail(error.ending, error.detail)
        self.logger.exception("Could not read %s", self._paginator.url)
        return self._paginator.fail(Ending.CRASHED, repr(error))
