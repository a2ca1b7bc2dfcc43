"""What the spiders share: one request at a time through each listing, and a reason for each end."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response, TextResponse

from crowdvoice.crawlers.endings import (
    TOO_LARGE,
    CrawlError,
    Ending,
    TurnedAwayError,
    UnknownLayoutError,
)
from crowdvoice.crawlers.messages import Event, Job, PageRead
from crowdvoice.crawlers.pagination import Paginator
from crowdvoice.crawlers.parsers.block_pages import refuse_wall
from crowdvoice.crawlers.parsers.page import Listing, Page
from crowdvoice.crawlers.sites import Site
from crowdvoice.crawlers.urls import site_path


class ListingSpider(Spider, ABC):
    """Crawls one start URL. Its items are the events of crawlers.messages, in order."""

    def __init__(self, job: Job, site: Site, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.job = job
        self.site = site

    @abstractmethod
    def parse_page(self, text: str, url: str, listing: Listing) -> Page: ...

    def first_listing(self) -> Listing:
        return Listing(self.job.address)

    async def start(self) -> AsyncIterator[Event]:
        waiting = deque([self.first_listing()])
        queued = {waiting[0].url}
        while waiting:
            listing = waiting.popleft()
            checkpoint = self.job.checkpoints.get(site_path(listing.url))
            walk = Paginator(listing.url, checkpoint, self.job.source.max_pages)
            try:
                while walk.ended is None:
                    page = walk.read(await self._fetch_page(walk.url, listing))
                    unqueued = {new.url: new for new in page.listings if new.url not in queued}
                    queued.update(unqueued)
                    waiting.extend(unqueued.values())
                    yield PageRead(reviews=page.reviews, items=page.items)
            except CrawlError as error:
                walk.fail(error.ending, error.detail)
                if isinstance(error, TurnedAwayError):
                    waiting.clear()
            except Exception as error:
                # Scrapy would log a parser's fault and call the crawl finished.
                self.logger.exception("Could not read %s", walk.url)
                walk.fail(Ending.CRASHED, repr(error))
            assert walk.ended
            yield walk.ended

    async def download(self, request: Request) -> Response:
        assert self.crawler.engine
        try:
            return await self.crawler.engine.download_async(request)
        except CrawlError:
            raise
        except Exception as error:
            # Bad redirects and bad compression, which no middleware's process_exception sees.
            problem = TOO_LARGE if "DOWNLOAD_MAXSIZE" in str(error) else str(error)
            raise CrawlError(Ending.HTTP_ERROR, problem) from None

    async def _fetch_page(self, url: str, listing: Listing) -> Page:
        response = await self.download(Request(url))
        if not isinstance(response, TextResponse):
            raise UnknownLayoutError("the response is not text")
        try:
            return self.parse_page(response.text, response.url, listing)
        except UnknownLayoutError:
            refuse_wall(response.text)
            raise
