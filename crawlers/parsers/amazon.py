"""Amazon: product pages and review lists, in the layouts of 2020 to 2026 and in any storefront."""

import re
from urllib.parse import parse_qs, urlsplit

from parsel import Selector
from w3lib.url import add_or_replace_parameter

from crowdvoice.crawlers.endings import UnknownLayoutError
from crowdvoice.crawlers.parsers.markup import (
    UNSEEN,
    link,
    parse_html,
    require_field,
    text_of,
    whole_numbers,
)
from crowdvoice.crawlers.parsers.page import Item, Page, Review, as_extra
from crowdvoice.readers.columns.dates import find_date

SOURCE = DOMAIN = "amazon"
REVIEW = "[data-hook=review]"
BODY = "[data-hook=review-body], [data-hook=reviewRichContentContainer]"
TITLE = "[data-hook=review-title], [data-hook=reviewTitle]"
STARS = "[data-hook$=review-star-rating]"
# What Amazon puts inside a title or body: stars, translations, video players, "Read more".
NOT_THE_REVIEWERS = (
    f"{UNSEEN}, {STARS}, .a-icon-alt, .cr-translated-review-content, .video-block, "
    ".a-expander-header"
)
REVIEW_LIST = "#cm_cr-review_list"
PRODUCT_REVIEWS = "#reviewsMedley"
# Parts of a review that would outlast a change of its container.
REVIEW_TRACES = f"{BODY}, {STARS}, [data-hook=review-date], [id^=customer_review], .a-profile-name"
NEXT = "#cm_cr-pagination_bar li.a-last"
PAGE_SIZE = 10
ASIN_IN_PATH = re.compile(r"/(?:dp|product|d|product-reviews|customer-reviews)/([0-9A-Z]{10})\b")
LIST_PATH = re.compile(r"/(?:product|portal/customer)-reviews/[0-9A-Z]{10}\b")


def newest_first_unless_sorted(url: str) -> str:
    """A review list in the one order in which a later crawl can stop early."""
    if LIST_PATH.search(urlsplit(url).path) and _order(url) is None:
        return add_or_replace_parameter(url, "sortBy", "recent")
    return url


def _order(url: str) -> str | None:
    orders = parse_qs(urlsplit(url).query).get("sortBy")
    return orders[-1] if orders else None


def parse_page(html: str, url: str = "") -> Page:
    """Read a product page or review list. A saved page has no `url`, and may state its own."""
    document = parse_html(html)
    canonical = link(url, document.css("link[rel=canonical]::attr(href)").get()) or ""
    url = url or canonical
    item = _item(document, [url, canonical])
    reviews = _reviews(document, item, url)
    if not reviews and not _has_no_reviews(document):
        raise UnknownLayoutError("no reviews found, and the page does not say that there are none")
    if url and item is None:
        raise UnknownLayoutError("the page names no product")
    items = [item] if item else []
    if not document.css(REVIEW_LIST) and not document.css(NEXT):
        note = "a product page shows only a selection of the reviews" if reviews else ""
        return Page(reviews=reviews, items=items, note=note)
    total = _written_count(document)
    is_last = bool(document.css(f"{NEXT}.a-disabled"))
    return Page(
        reviews=reviews,
        items=items,
        next_url=link(url, document.css(f"{NEXT} a::attr(href)").get()),
        newest_first=_order(url) == "recent",
        total=total,
        has_more=not is_last and len(reviews) >= PAGE_SIZE and total != len(reviews),
    )


def _item(document: Selector, urls: list[str]) -> Item | None:
    # Links inside reviews are no guide: they may name another edition or colour.
    product_link = document.css("[data-hook=product-link]")
    paths = [*(urlsplit(url).path for url in urls), product_link.attrib.get("href", "")]
    in_paths = (found[1] for path in paths if (found := ASIN_IN_PATH.search(path)))
    asin = next(in_paths, None) or document.css("input#ASIN::attr(value)").get()
    name = text_of(document.css("#productTitle") or product_link or document.css("h1#title"))
    return Item(domain=DOMAIN, item_id=asin, name=name or None) if asin else None


def _has_no_reviews(document: Selector) -> bool:
    section = document.css(f"{REVIEW_LIST}, {PRODUCT_REVIEWS}")
    return bool(section) and not section.css(REVIEW_TRACES) and not _written_count(document)


def _written_count(document: Selector) -> int | None:
    """From "1,140 total ratings, 212 with reviews": the smaller, in whichever order they come."""
    line = text_of(document.css("[data-hook=cr-filter-info-review-rating-count]"))
    return min(whole_numbers(line), default=None)


def _reviews(document: Selector, item: Item | None, url: str) -> list[Review]:
    containers = document.css(REVIEW)
    if containers and not containers.css(BODY):
        raise UnknownLayoutError("no review has a body that can be read")
    by_id: dict[str, Review] = {}
    for review in (_review(container, item, url) for container in containers):
        # Mobile pages hold a shortened copy of each review.
        if len(review.text) >= len(by_id.get(review.review_id, review).text):
            by_id[review.review_id] = review
    reviews = list(by_id.values())
    require_field(reviews, "rating", "rating")
    require_field(reviews, "posted_at", "date")
    return reviews


def _review(container: Selector, item: Item | None, url: str) -> Review:
    review_id = container.attrib.get("id")
    if not review_id:
        raise UnknownLayoutError("a review has no id")
    bodies = [text_of([body], NOT_THE_REVIEWERS) for body in container.css(BODY)]
    # The class is the same in every language; the words and their order are not.
    stars = container.css(f"{STARS}::attr(class)").re_first(r"a-star-(?:\w+-)?([1-5])\b")
    dateline = text_of(container.css("[data-hook=review-date]"))
    return Review(
        review_id=review_id,
        source=SOURCE,
        domain=DOMAIN,
        item_id=item.item_id if item else None,
        item_name=item.name if item else None,
        text=max(bodies, key=len, default=""),
        title=text_of(container.css(TITLE), NOT_THE_REVIEWERS) or None,
        author=text_of(container.css(".a-profile-name")) or None,
        rating=float(stars) if stars else None,
        rating_max=5 if stars else None,
        posted_at=find_date(dateline),
        verified=bool(container.css("[data-hook^=avp-badge]")),
        helpful_votes=_votes(text_of(container.css("[data-hook=helpful-vote-statement]"))),
        url=link(url, f"/gp/customer-reviews/{review_id}/") if url else None,
        extra=as_extra({"dateline": dateline, "variant": _variant(container)}),
    )


def _votes(statement: str) -> int:
    """A single vote is spelt out in words, and none is not mentioned."""
    return max(whole_numbers(statement), default=1) if statement else 0


def _variant(container: Selector) -> str:
    parts = container.css("[data-hook^=format-strip]")[:1].css("::text").getall()
    return " | ".join(filter(None, (part.strip() for part in parts)))
