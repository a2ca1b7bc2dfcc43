"""The walk through one listing's pages: what is new on each, and when and why to stop."""

from dataclasses import replace
from datetime import UTC, datetime

from crowdvoice.crawlers.endings import Ending
from crowdvoice.crawlers.messages import Checkpoint, ListingEnded
from crowdvoice.crawlers.parsers.page import Page
from crowdvoice.crawlers.urls import site_path

# Enough to cover the largest page several times over, even after deletions.
CHECKPOINT_IDS = 1000
# Stated totals include deleted and private rows, so a small shortfall is no gap.
COMPLETE_SHARE = 0.9
MAX_SHOWN_PATH = 100


class Paginator:
    """Give `read` the page at `url` until `ended` is set.

    A walk has caught up on a page whose reviews are all in the checkpoint. Only a walk that left
    no gap makes a checkpoint; being in the store is not enough, as a broken walk stores rows too.
    """

    def __init__(self, url: str, checkpoint: Checkpoint | None, max_pages: int) -> None:
        self.url = url
        self.ended: ListingEnded | None = None
        self._listing = site_path(url)
        if checkpoint is None or (checkpoint.cut_at or max_pages) < max_pages:
            checkpoint = Checkpoint(review_ids=[])
        self._checkpoint = checkpoint
        self._max_pages = max_pages
        self._visited: set[str] = set()
        self._rows: dict[str, None] = {}  # review ids or index links, in the listing's order
        self._passed_on: set[str] = set()
        self._newest_first = False

    def read(self, page: Page) -> Page:
        """Move on or end, and return the page less the reviews that this walk has already met."""
        self._visited.add(self.url)
        rows = [r.review_id for r in page.reviews] + [entry.url for entry in page.listings]
        is_repeat = bool(rows) and all(row in self._rows for row in rows)
        self._rows.update(dict.fromkeys(rows))
        self._newest_first |= page.newest_first
        if is_repeat:
            self.fail(Ending.REPEATED_PAGE, "it holds only what earlier pages held")
        else:
            self._move_on(page)
        unmet = {
            review.review_id: review
            for review in [*page.reviews, *page.pinned]
            if review.review_id not in self._passed_on
        }
        self._passed_on.update(unmet)
        return replace(page, reviews=list(unmet.values()), pinned=[])

    def fail(self, ending: Ending, problem: str) -> ListingEnded:
        # Both may hold a site's text, and are shown on a terminal.
        detail = f"{site_path(self.url)[:MAX_SHOWN_PATH]}: {problem}"
        return self._end(ending, "".join(filter(str.isprintable, detail)))

    def _move_on(self, page: Page) -> None:
        if page.next_url is None:
            self._end_of_listing(page)
        elif self._has_caught_up(page):
            cut_at = self._checkpoint.cut_at
            detail = f"older reviews lie past page {cut_at}; raise max_pages to read them"
            checkpoint = self._new_checkpoint(self._checkpoint.review_ids, cut_at)
            self._end(Ending.CAUGHT_UP, detail if cut_at else "", checkpoint)
        elif page.next_url in self._visited:
            self.fail(Ending.REPEATED_PAGE, "its next link leads back to a page already read")
        elif len(self._visited) >= self._max_pages:
            detail = f"max_pages is {self._max_pages}; raise it to read on"
            self._end(Ending.PAGE_LIMIT, detail, self._new_checkpoint([], self._max_pages))
        else:
            self.url = page.next_url

    def _end_of_listing(self, page: Page) -> None:
        if page.has_more and (page.reviews or page.listings):
            self.fail(Ending.UNKNOWN_LAYOUT, "more pages should follow, but no link leads to them")
        elif page.has_more or len(self._rows) < COMPLETE_SHARE * (page.total or 0):
            # No checkpoint: the site may list the rest next time.
            stated = f" of the {page.total:,} it counts" if page.total else ""
            self._end(Ending.PAGE_LIMIT, f"the site listed only {len(self._rows):,}{stated}")
        else:
            self._end(Ending.FINISHED, page.note, self._new_checkpoint([], None))

    def _has_caught_up(self, page: Page) -> bool:
        ids = {review.review_id for review in page.reviews}
        # A site may ignore the order that was asked for.
        dates = [review.posted_at for review in page.reviews if review.posted_at]
        in_order = page.newest_first and dates == sorted(dates, reverse=True)
        return in_order and bool(ids) and ids.issubset(self._checkpoint.review_ids)

    def _new_checkpoint(self, older_ids: list[str], cut_at: int | None) -> Checkpoint | None:
        if not self._newest_first:
            return None
        ids = list(dict.fromkeys([*self._rows, *older_ids]))[:CHECKPOINT_IDS]
        read_in_full = self._checkpoint.read_in_full if older_ids else datetime.now(UTC)
        return Checkpoint(review_ids=ids, cut_at=cut_at, read_in_full=read_in_full)

    def _end(
        self, ending: Ending, detail: str, checkpoint: Checkpoint | None = None
    ) -> ListingEnded:
        self.ended = ListingEnded(
            listing=self._listing, ending=ending, detail=detail, checkpoint=checkpoint
        )
        return self.ended
