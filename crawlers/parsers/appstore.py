"""The App Store's public feed of one app's customer reviews in one country.

It has the 500 most recent, in 10 pages of 50, and answers HTTP 400 for any page after those.
"""

import json
import re
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from crowdvoice.config.sources import APP_PATTERN
from crowdvoice.crawlers.endings import UnknownLayoutError
from crowdvoice.crawlers.parsers.page import Page, Review, as_extra

SOURCE, DOMAIN = "appstore", "apps"
FEED_ORIGIN = "https://itunes.apple.com"
MOST_PAGES, REVIEWS_A_PAGE = 10, 50


def feed_url(address: str, page: int = 1) -> str:
    """From the address of the app's own page, or of any page of its feed."""
    parts = urlsplit(address)
    is_apples = (parts.hostname or "").endswith(".apple.com")
    origin = FEED_ORIGIN if is_apples else f"{parts.scheme}://{parts.netloc}"
    country, app = country_and_app(address)
    return f"{origin}/{country}/rss/customerreviews/page={page}/id={app}/sortby=mostrecent/json"


def country_and_app(address: str) -> tuple[str, str]:
    """Apple takes an address with no country for one in the United States."""
    path = urlsplit(address).path
    country, app = re.match(r"/([A-Za-z]{2})/", path), re.findall(APP_PATTERN, path)
    return country[1].lower() if country else "us", app[-1]


def parse_page(body: str, url: str) -> Page:
    try:
        feed = json.loads(body)["feed"]
        # A lone entry is not in a list, and an empty page has none.
        entries = [entry] if isinstance(entry := feed.get("entry", []), dict) else entry
        # An older feed's first entry describes the app.
        name = next((_label(x, "im:name") for x in entries if "im:name" in x), None)
        reviews = [_review(each, url, name) for each in entries if "im:name" not in each]
        last = _last_page(feed)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UnknownLayoutError(f"it is not the feed of reviews ({error!r:.80})") from None
    page = _page_in(url) or 1
    if page >= MOST_PAGES and len(reviews) == REVIEWS_A_PAGE:
        note = f"the feed holds only the latest {MOST_PAGES * REVIEWS_A_PAGE} reviews"
        return Page(reviews, newest_first=True, note=note)
    has_more = page < min(last, MOST_PAGES) if last else len(reviews) == REVIEWS_A_PAGE
    # At times the feed sends an empty page before its last. That is a gap, and no end.
    next_url = feed_url(url, page + 1) if has_more and reviews else None
    return Page(reviews, next_url=next_url, newest_first=True, has_more=has_more)


def _review(entry: dict[str, Any], url: str, name: str | None) -> Review:
    country, app = country_and_app(url)
    updated, votes = _label(entry, "updated"), _label(entry, "im:voteSum")
    return Review(
        review_id=entry["id"]["label"],
        source=SOURCE,
        domain=DOMAIN,
        item_id=app,
        item_name=name,
        text=_label(entry, "content") or "",
        title=_label(entry, "title"),
        author=_label(entry.get("author", {}), "name"),
        rating=float(entry["im:rating"]["label"]),
        rating_max=5,
        posted_at=datetime.fromisoformat(updated) if updated else None,
        helpful_votes=int(votes) if votes else None,
        extra=as_extra({"country": country, "version": _label(entry, "im:version")}),
    )


def _last_page(feed: dict[str, Any]) -> int | None:
    """Only its number is of use: the links themselves lead to the XML feed."""
    links = feed.get("link", [])
    found = (x["attributes"] for x in ([links] if isinstance(links, dict) else links))
    return next((_page_in(x.get("href", "")) for x in found if x.get("rel") == "last"), None)


def _page_in(url: str) -> int | None:
    found = re.search(r"/page=(\d+)", url)
    return int(found[1]) if found else None


def _label(entry: dict[str, Any], key: str) -> str | None:
    """A review that was cut short may end in half an emoji, which UTF-8 cannot hold."""
    label: str = entry.get(key, {}).get("label", "")
    return label.encode(errors="ignore").decode() or None
