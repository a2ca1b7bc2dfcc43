"""Comments on karaoke works, from a JSON API."""

from crowdvoice.crawlers.parsers import karaoke
from crowdvoice.crawlers.parsers.page import Listing, Page
from crowdvoice.crawlers.spiders.base import ListingSpider


class KaraokeSpider(ListingSpider):
    name = "karaoke"

    def first_listing(self) -> Listing:
        source = self.job.source
        return karaoke.first_listing(self.job.address, source.karaoke_api(), source.work)

    def parse_page(self, text: str, url: str, listing: Listing) -> Page:
        return karaoke.parse_page(text, url, self.job.source.karaoke_api(), listing.item)
