"""An app's customer reviews in one country, from the App Store's public feed."""

from crowdvoice.crawlers.parsers import appstore
from crowdvoice.crawlers.parsers.page import Listing, Page
from crowdvoice.crawlers.spiders.base import ListingSpider


class AppStoreSpider(ListingSpider):
    name = "appstore"

    def first_listing(self) -> Listing:
        return Listing(appstore.feed_url(self.job.address))

    def parse_page(self, text: str, url: str, listing: Listing) -> Page:
        return appstore.parse_page(text, url)
