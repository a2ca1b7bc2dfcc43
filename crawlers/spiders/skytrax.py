"""Skytrax review pages, and every item of an A-Z index."""

from crowdvoice.crawlers.parsers import skytrax
from crowdvoice.crawlers.parsers.page import Listing, Page
from crowdvoice.crawlers.spiders.base import ListingSpider


class SkytraxSpider(ListingSpider):
    name = "skytrax"

    def parse_page(self, text: str, url: str, listing: Listing) -> Page:
        return skytrax.parse_page(text, url)
