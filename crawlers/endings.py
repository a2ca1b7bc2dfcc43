"""The ways a crawl can end."""

from enum import StrEnum

TOO_LARGE = "the response is larger than max_response_mb"


class Ending(StrEnum):
    FINISHED = "finished"
    CAUGHT_UP = "caught up"
    PAGE_LIMIT = "page limit"
    ROBOTS_TXT = "robots.txt"
    SIGN_IN = "sign-in"
    ROBOT_CHECK = "robot check"
    HTTP_ERROR = "HTTP error"
    REPEATED_PAGE = "repeated page"
    UNKNOWN_LAYOUT = "layout not recognised"
    CRASHED = "crashed"

    @property
    def failed(self) -> bool:
        return self not in {Ending.FINISHED, Ending.CAUGHT_UP, Ending.PAGE_LIMIT}


class CrawlError(Exception):
    """A page could not be fetched or read."""

    def __init__(self, ending: Ending, detail: str) -> None:
        super().__init__(detail)
        self.ending = ending
        self.detail = detail


class UnknownLayoutError(CrawlError):
    def __init__(self, detail: str) -> None:
        super().__init__(Ending.UNKNOWN_LAYOUT, detail)


class BlockedError(CrawlError):
    """The site refuses this visitor, not just this page, so its other pages are not tried."""
