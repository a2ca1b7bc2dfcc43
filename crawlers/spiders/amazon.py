"""Amazon product pages and review lists."""

from crowdvoice.crawlers.pages import amazon
from crowdvoice.crawlers.pages.page import Listing, Page
from crowdvoice.crawlers.spiders.base import ListingSpider


class AmazonSpider(ListingSpider):
    name = "amazon"

    def parse_page(self, text: str, url: str, listing: Listing) -> Page:
        return amazon.parse_page(text, url)
