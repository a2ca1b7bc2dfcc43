"""Reads any file that can be imported: a table by the readers, a saved page by the spiders."""

from collections.abc import Iterable

from crowdvoice.core.readers.options import ReadOptions
from crowdvoice.core.readers.pages import read_page
from crowdvoice.core.readers.reading import Reading, read_source
from crowdvoice.core.readers.sources import PAGES, Source


def read_any(source: Source, options: ReadOptions) -> Iterable[Reading]:
    if source.suffix not in PAGES:
        return read_source(source, options)
    # Only a page is worth the time that the crawlers take to load.
    from crowdvoice.crawlers.saved import read_saved_page

    return [read_page(source, options, read_saved_page)]
