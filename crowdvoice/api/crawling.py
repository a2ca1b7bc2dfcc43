"""Crawling addresses into a workspace, now."""

from collections.abc import Iterable

from crowdvoice.config.section import parse_section
from crowdvoice.config.sources import Source
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.crawlers.records import CrawlRecord
from crowdvoice.crawlers.runner import crawl_sources


def crawl(
    spider: str, urls: str | Iterable[str], workspace: PathLike = ".", **settings: object
) -> list[CrawlRecord]:
    """Add the reviews at some addresses to a workspace's store, and return a record of each.

    A crawl that fails keeps its rows so far and raises nothing: see each record's `failed`.

    Args:
        spider: amazon, appstore, skytrax or karaoke.
        urls: one address or several. The amazon spider also takes ASINs.
        workspace: the workspace's folder.
        settings: any other key of a source in params.yaml, such as `domain` or `max_pages`.

    Raises:
        UserError: if an address or setting is not valid. Nothing has been fetched then.
    """
    addresses = [urls] if isinstance(urls, str) else list(urls)
    source = parse_section(Source, {"spider": spider, "urls": addresses, **settings})
    opened = Workspace.open(workspace)
    with opened.lock():
        return crawl_sources(opened, [source])
