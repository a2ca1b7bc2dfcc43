"""The sources that collect the whole bundled sample."""

from crowdvoice.config.sources import SAMPLE_ORIGIN, Source

_BOOK_PAGES = [
    "/product-reviews/B0SAMPLE01?sortBy=recent",
    "/product-reviews/B0SAMPLE02?sortBy=recent",
    "/product-reviews/B0SAMPLE03?sortBy=recent",
    # Both of this book's reviews fit on its product page.
    "/dp/B0SAMPLE04",
    "/product-reviews/B0SAMPLE05?sortBy=recent",
    "/product-reviews/B0SAMPLE06?sortBy=recent",
]

SAMPLE_SOURCES = [
    Source(spider="skytrax", urls=[f"{SAMPLE_ORIGIN}/review-pages/a-z-airline-reviews/"]),
    Source(spider="amazon", urls=[SAMPLE_ORIGIN + path for path in _BOOK_PAGES], domain="books"),
    Source(spider="karaoke", urls=[f"{SAMPLE_ORIGIN}/api/works"], preset="sample"),
]
