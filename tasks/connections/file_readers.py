"""Reads any file that can be imported: a table by the readers, a saved page by the spiders."""

from collections.abc import Iterable

from crowdvoice.readers.formats.html import read_page
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import Reading, read_source
from crowdvoice.readers.sources import PAGES, Source


def read_any(source: Source, options: ReadOptions) -> Iterable[Reading]:
    if source.suffix not in PAGES:
        return read_source(source, options)
    # Only a page is worth the time that the crawlers take to load.
    from crowdvoice.crawlers.saved_pages import read_saved_page

    return [read_page(source, options, read_saved_page)]
