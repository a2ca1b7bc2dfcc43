"""The walk through one listing's pages: what is new on each, and when and why to stop."""

from dataclasses import replace

from crowdvoice.crawlers.endings import Ending
from crowdvoice.crawlers.messages import ListingEnded
from crowdvoice.crawlers.pages.page import Page
from crowdvoice.crawlers.urls import site_path

# Enough to cover the largest page several times over, even after deletions.
CHECKPOINT_IDS = 1000
# Stated totals include deleted and private rows, so a small shortfall is no gap.
COMPLETE_SHARE = 0.9


class Walk:
    """Give `read` the page at `url` until `ended` is set.

    A walk has caught up on a page whose reviews are all in the checkpoint. Only a walk that left
    no gap makes a checkpoint; being in the store is not enough, as a broken walk stores rows too.
    """

    def __init__(self, url: str, checkpoint: list[str], max_pages: int) -> None:
        self.url = url
        self.ended: ListingEnded | None = None
        self._listing = site_path(url)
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

    def fail(self, ending: Ending, problem: str) -> None:
        self._end(ending, f"{site_path(self.url)}: {problem}")

    def _move_on(self, page: Page) -> None:
        if page.next_url is None:
            self._end_of_listing(page)
        elif self._has_caught_up(page):
            self._end(Ending.CAUGHT_UP)
        elif page.next_url in self._visited:
            self.fail(Ending.REPEATED_PAGE, "its next link leads back to a page already read")
        elif len(self._visited) >= self._max_pages:
            self._end(Ending.PAGE_LIMIT, f"max_pages is {self._max_pages}; raise it to read on")
        else:
            self.url = page.next_url

    def _end_of_listing(self, page: Page) -> None:
        if page.has_more and (page.reviews or page.listings):
            self.fail(Ending.UNKNOWN_LAYOUT, "more pages should follow, but no link leads to them")
        elif page.has_more or len(self._rows) < COMPLETE_SHARE * (page.total or 0):
            stated = f" of the {page.total:,} it counts" if page.total else ""
            self._end(Ending.PAGE_LIMIT, f"the site listed only {len(self._rows):,}{stated}")
        else:
            self._end(Ending.FINISHED, page.note)

    def _has_caught_up(self, page: Page) -> bool:
        ids = {review.review_id for review in page.reviews}
        # A site may ignore the order that was asked for.
        dates = [review.posted_at for review in page.reviews if review.posted_at]
        in_order = page.newest_first and dates == sorted(dates, reverse=True)
        return in_order and bool(ids) and ids.issubset(self._checkpoint)

    def _end(self, ending: Ending, detail: str = "") -> None:
        checkpoint = None
        if self._newest_first and ending in {Ending.FINISHED, Ending.CAUGHT_UP}:
            checkpoint = list(dict.fromkeys([*self._rows, *self._checkpoint]))[:CHECKPOINT_IDS]
        self.ended = ListingEnded(
            listing=self._listing, ending=ending, detail=detail, checkpoint=checkpoint
        )
