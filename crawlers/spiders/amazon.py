"""Amazon product pages and review lists."""

from crowdvoice.crawlers.parsers import amazon
from crowdvoice.crawlers.parsers.page import Listing, Page
from crowdvoice.crawlers.spiders.base import ListingSpider


class AmazonSpider(ListingSpider):
    name = "amazon"

    def first_listing(self) -> Listing:
        return Listing(amazon.newest_first_unless_sorted(self.job.address))

    def parse_page(self, text: str, url: str, listing: Listing) -> Page:
        return amazon.parse_page(text, url)
