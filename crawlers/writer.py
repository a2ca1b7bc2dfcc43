"""Turns the events of one start URL's crawl into parts, checkpoints and a record."""

import logging
from dataclasses import asdict
from datetime import UTC, datetime
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa

from crowdvoice.config.sources import SAMPLE_ORIGIN, Source
from crowdvoice.core.progress import SECONDS_BETWEEN_LINES
from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.crawlers.endings import Ending
from crowdvoice.crawlers.messages import ListingEnded, LongWait, PageRead
from crowdvoice.crawlers.parsers.page import Item, Review
from crowdvoice.crawlers.records import CrawlRecord, load_progress, save_progress, save_record
from crowdvoice.readers.drafts import Completer
from crowdvoice.store.intake import Intake
from crowdvoice.store.journal import Store

log = logging.getLogger(__name__)

# Each flush is one part, and one batch for the data checks. A kill loses at most this much work.
FLUSH_ROWS = 500
FLUSH_SECONDS = 60


class CrawlWriter:
    """Hold the workspace lock for as long as it is used."""

    def __init__(self, store: Store, intake: Intake, source: Source, url: str) -> None:
        self._store, self._intake, self._source, self._url = store, intake, source, url
        self._progress = load_progress(store.workspace, source, url)
        self._reviews: list[dict[str, Any]] = []
        self._items: list[dict[str, Any]] = []
        self._endings: list[ListingEnded] = []
        self._pages = self._new_rows = self._known_rows = self._empty_rows = 0
        self._flushed_at = self._logged_at = monotonic()

    def add(self, event: PageRead | ListingEnded | LongWait) -> None:
        if isinstance(event, PageRead):
            self._add_page(event)
        elif isinstance(event, LongWait):
            log.info("%s: waiting %.0f s before the next request", self._url, event.seconds)
        else:
            self._endings.append(event)
            if event.checkpoint is not None:
                self._progress.checkpoints[event.listing] = event.checkpoint

    def _add_page(self, event: PageRead) -> None:
        self._pages += 1
        written = [review for review in event.reviews if review.text or review.title]
        self._reviews += map(self._row, written)
        self._empty_rows += len(event.reviews) - len(written)
        self._items += [self._row(item) for item in event.items]
        if len(self._reviews) >= FLUSH_ROWS or monotonic() - self._flushed_at >= FLUSH_SECONDS:
            self.flush()
        if monotonic() - self._logged_at >= SECONDS_BETWEEN_LINES:
            log.info("%s: page %d", self._url, self._pages)
            self._logged_at = monotonic()

    def flush(self) -> None:
        """Store the rows, and only then the checkpoints that vouch for them."""
        workspace = self._store.workspace
        if self._items:
            self._store.describe_items(self._items)
        if self._reviews:
            drafts = pa.Table.from_pylist(self._reviews, DRAFT_SCHEMA)
            completed = Completer(self._source.spider, self._intake.salt).complete(drafts)
            receipt = self._intake.stage([completed])
            self._intake.commit()
            self._new_rows += receipt.added + receipt.revised
            self._known_rows += receipt.known + receipt.forgotten
        self._reviews, self._items, self._flushed_at = [], [], monotonic()
        save_progress(workspace, self._source, self._url, self._progress)

    def finish(self) -> CrawlRecord:
        ending, detail = overall_ending(self._endings)
        if not ending.failed:
            earlier = self._progress.succeeded_max_pages
            self._progress.succeeded_max_pages = max(earlier, self._source.max_pages)
        self.flush()
        record = CrawlRecord(
            spider=self._source.spider,
            url=self._url,
            pages=self._pages,
            new_rows=self._new_rows,
            known_rows=self._known_rows,
            empty_rows=self._empty_rows,
            ending=ending,
            detail=detail,
            time=datetime.now(UTC),
        )
        return save_record(self._store.workspace, self._source, record)

    def _row(self, found: Review | Item) -> dict[str, Any]:
        row = {**asdict(found), "domain": self._source.domain or found.domain}
        if row.get("url") and self._url.startswith(SAMPLE_ORIGIN):
            row["url"] = (
                SAMPLE_ORIGIN + urlsplit(row["url"])._replace(scheme="", netloc="").geturl()
            )
        return row


def overall_ending(listings: list[ListingEnded]) -> tuple[Ending, str]:
    """One ending for an index and its entries: the last failure, else the least complete."""
    if not listings:
        return Ending.CRASHED, "the spider did not start"
    if failures := [listing for listing in listings if listing.ending.failed]:
        # The last is the one that stopped the crawl, if any did.
        others = f"; {len(failures)} of {len(listings)} lists failed" if len(failures) > 1 else ""
        return failures[-1].ending, failures[-1].detail + others
    order = [Ending.PAGE_LIMIT, Ending.CAUGHT_UP, Ending.FINISHED]
    least_complete = min(listings, key=lambda listing: order.index(listing.ending))
    return least_complete.ending, least_complete.detail
