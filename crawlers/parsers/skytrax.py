"""Skytrax (airlinequality.com): airline, airport, lounge and seat reviews, and the A-Z indexes."""

import re
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

from parsel import Selector

from crowdvoice.crawlers.endings import UnknownLayoutError
from crowdvoice.crawlers.parsers.markup import (
    link,
    parse_html,
    require_field,
    text_of,
    whole_numbers,
)
from crowdvoice.crawlers.parsers.page import Item, Listing, Page, Review, as_extra
from crowdvoice.readers.columns.dates import find_date
from crowdvoice.readers.columns.skytrax import OUT_OF_TEN_SINCE, RECOMMENDED_SINCE

SOURCE = "skytrax"
REVIEW = "article[itemprop=review]"
DATE = "meta[itemprop=datePublished]::attr(content), time::attr(datetime)"
PAGER = "article.comp_reviews-pagination"
# What tells a saved page of this site from any other.
SIGNATURE = f"{REVIEW} .text_header, .a_z_col_group, link[rel=canonical][href*=airlinequality]"
PAGE_SIZE = 10
ITEM_PATH = re.compile(r"/(airline|airport|lounge|seat)-reviews/([^/]+)")
# Also the labels with a stray first letter, or with a tick that contradicts them.
LABEL = re.compile(
    r"\W*\w??(?P<label>Trip Verified|Verified Review|Not Verified|Unverified)\s*\|\s*", re.I
)
QUOTED = re.compile(r'["“”](.*)["“”]', re.DOTALL)
# A cut-out review has no address, but some of its rows occur in one kind only.
TELLING_ROWS = {
    "lounge": {"lounge_name", "type_of_lounge", "washrooms"},
    "seat": {"seat_layout", "seat_legroom", "seat_privacy"},
    "airport": {"experience_at_airport", "queuing_times", "terminal_cleanliness"},
}


def parse_page(html: str, url: str = "") -> Page:
    """Read a page of reviews or an index. A saved page has no `url`, and may state its own."""
    document = parse_html(html)
    url = url or link("", document.css("link[rel=canonical]::attr(href)").get()) or ""
    if listings := _index(document, url):
        return Page(listings=listings)
    item = _item(document, url)
    reviews = [_review(article, item, url) for article in document.css(REVIEW)]
    if url and item is None:
        raise UnknownLayoutError("neither an A-Z index nor the reviews of one airline or airport")
    if not reviews and not (item and _has_no_reviews(document)):
        raise UnknownLayoutError("no reviews found, and the page does not say that there are none")
    require_field(reviews, "posted_at", "date")
    if not document.css(f"{REVIEW} .rating-10"):
        require_field(reviews, "rating", "rating")
    order = parse_qs(urlsplit(url).query).get("sortby", ["post_date:desc"])[0]
    return Page(
        reviews=reviews,
        items=[item] if item else [],
        next_url=_next_url(document, url),
        newest_first=order.lower() == "post_date:desc",
        has_more=_has_more(document, len(reviews)),
    )


def _index(document: Selector, url: str) -> list[Listing]:
    hrefs = document.css("div.a_z_col_group ul.items li a::attr(href)").getall()
    targets = filter(None, (link(url, href) for href in hrefs))
    # An entry can be linked twice.
    by_item = {found.groups(): to for to in targets if (found := _item_path(to))}
    return [Listing(target) for target in by_item.values()]


def _item_path(url: str) -> re.Match[str] | None:
    return ITEM_PATH.search(urlsplit(url).path)


def _item(document: Selector, url: str) -> Item | None:
    found = _item_path(url)
    name = text_of(document.css("h1[itemprop=name]")) or None
    return Item(domain=found[1], item_id=found[2], name=name) if found else None


def _stated_count(document: Selector) -> int:
    return max(whole_numbers(text_of(document.css("[itemprop=reviewCount]"))), default=0)


def _has_no_reviews(document: Selector) -> bool:
    traces = document.css("[itemprop=reviewBody], .text_content, .text_header")
    return bool(document.css("h1[itemprop=name]")) and not traces and not _stated_count(document)


def _next_url(document: Selector, url: str) -> str | None:
    arrow = document.css(PAGER).xpath(".//a[normalize-space()='>>']/@href").get()
    target = link(url, arrow or document.css("link[rel=next]::attr(href)").get())
    if target is None or urlsplit(target).query:
        return target
    # With another page size or order, page 2 would not follow on from this page.
    return urlsplit(target)._replace(query=urlsplit(url).query).geturl()


def _has_more(document: Selector, shown: int) -> bool:
    match whole_numbers(text_of(document.css(".pagination-total"))):
        case [_, last, total]:
            return last < total
    is_last = document.css(f"{PAGER} li.off:contains('>>')")
    return not is_last and PAGE_SIZE <= shown < _stated_count(document)


def _review(article: Selector, item: Item | None, url: str) -> Review:
    review_id = article.xpath("@class | .//@id").re_first(r"\b(?:review-|anchor)(\d+)")
    body = article.css("[itemprop=reviewBody]")
    if review_id is None or not body:
        raise UnknownLayoutError("a review has no id or no body")
    text, verified = _split_label(text_of(body))
    details = _details(article)
    recommended = {"yes": True, "no": False}.get(str(details.pop("recommended", "")).lower())
    rating = article.css("[itemprop=ratingValue]::text").re_first(r"\d+(?:\.\d+)?")
    review = Review(
        review_id=review_id,
        source=SOURCE,
        domain=item.domain if item else _domain_of(details),
        item_id=item.item_id if item else None,
        item_name=item.name if item else None,
        text=text,
        title=_title(text_of(article.css("h2.text_header"))),
        author=text_of(article.css("h3 [itemprop=name]")) or None,
        rating=float(rating) if rating else None,
        rating_max=10 if rating else None,
        recommended=recommended,
        posted_at=find_date(article.css(DATE).get("")),
        verified=verified,
        url=link(url, f"{urlsplit(url).path}#anchor{review_id}") if url else None,
        extra=as_extra({"country": _country(article), **details}),
    )
    return _as_given_at_the_time(review)


def _split_label(body: str) -> tuple[str, bool | None]:
    found = LABEL.match(body)
    if found is None:
        return body, None
    return body[found.end() :], found["label"].lower() in {"trip verified", "verified review"}


def _title(heading: str) -> str | None:
    quoted = QUOTED.fullmatch(heading)
    return (quoted[1].strip() if quoted else heading) or None


def _country(article: Selector) -> str | None:
    # Only the byline's own text: brackets elsewhere hold flight numbers.
    found = re.search(r"\((.*)\)", " ".join(article.xpath(".//h3/text()").getall()))
    return found[1].strip() if found else None


def _details(article: Selector) -> dict[str, str | int]:
    """The table under a review, keyed by its labels; a row of stars gives their count."""
    details: dict[str, str | int] = {}
    for row in article.css("table.review-ratings tr"):
        key = "_".join(re.findall(r"\w+", text_of(row.css("td.review-rating-header")).lower()))
        value = len(row.css("span.star.fill")) or text_of(row.css("td.review-value"))
        if key and value:
            details[key] = value
    return details


def _domain_of(details: dict[str, str | int]) -> str:
    return next((kind for kind, rows in TELLING_ROWS.items() if rows & details.keys()), "airline")


def _as_given_at_the_time(review: Review) -> Review:
    day, kind = review.posted_at, review.domain
    if day is None or kind not in OUT_OF_TEN_SINCE:
        return review
    if day < OUT_OF_TEN_SINCE[kind] and review.rating is not None and review.rating <= 5:
        review = replace(review, rating_max=5)
    if day < RECOMMENDED_SINCE[kind] and not review.recommended:
        review = replace(review, recommended=None)
    return review
