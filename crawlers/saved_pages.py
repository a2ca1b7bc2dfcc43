"""Pages that a user saved from their own browser, read by the spiders' parsers."""

from dataclasses import asdict

import pyarrow as pa

from crowdvoice.core.errors import UserError
from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.crawlers.endings import BlockedError, UnknownLayoutError
from crowdvoice.crawlers.parsers import amazon, skytrax
from crowdvoice.crawlers.parsers.block_pages import raise_if_blocked
from crowdvoice.crawlers.parsers.markup import parse_html
from crowdvoice.crawlers.parsers.page import Page


def read_saved_page(html: str, name: str) -> pa.Table:
    """The reviews on an Amazon or Skytrax page, as DRAFT_SCHEMA. `name` is for messages."""
    try:
        page = _parse(html)
    except BlockedError as blocked:
        raise UserError(
            f"{name} is a {blocked.ending} page, not a page of reviews. Open the address in your "
            "browser, and save the page once the reviews show."
        ) from None
    except UnknownLayoutError as error:
        raise UserError(
            f"{name}: {error.ending} ({error.detail}). Save an Amazon product or review page, or "
            "a Skytrax review page, as HTML once its reviews show."
        ) from None
    if page.listings:
        raise UserError(f"{name} is an index and holds no reviews. Save the pages it links to.")
    return pa.Table.from_pylist([asdict(review) for review in page.reviews], DRAFT_SCHEMA)


def _parse(html: str) -> Page:
    site = skytrax if parse_html(html).css(skytrax.SIGNATURE) else amazon
    try:
        page: Page = site.parse_page(html)
    except UnknownLayoutError:
        raise_if_blocked(html)
        raise
    return page
