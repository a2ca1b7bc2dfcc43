"""The crawling process: jobs in on standard input, events out on standard output.

Scrapy runs here because its reactor cannot be started twice in one process.
"""

import asyncio
import logging
import os
import sys
from collections import defaultdict
from threading import Thread

from scrapy.crawler import AsyncCrawlerProcess
from twisted.logger import globalLogBeginner

from crowdvoice.crawlers.messages import JOBS, Job, JobEnded, send_to_runner
from crowdvoice.crawlers.settings import PROJECT_SETTINGS, source_settings
from crowdvoice.crawlers.site_state import SiteState
from crowdvoice.crawlers.spiders.amazon import AmazonSpider
from crowdvoice.crawlers.spiders.appstore import AppStoreSpider
from crowdvoice.crawlers.spiders.karaoke import KaraokeSpider
from crowdvoice.crawlers.spiders.skytrax import SkytraxSpider
from crowdvoice.crawlers.urls import site_of

SPIDERS = {
    spider.name: spider for spider in (AmazonSpider, AppStoreSpider, SkytraxSpider, KaraokeSpider)
}


async def crawl_in_turn(process: AsyncCrawlerProcess, jobs: list[Job]) -> None:
    sites: dict[str, SiteState] = defaultdict(SiteState)
    for job in jobs:
        crawler = process.create_crawler(SPIDERS[job.source.spider])
        crawler.settings.update(source_settings(job.source))
        await process.crawl(crawler, job=job, site=sites[site_of(job.address)])
        send_to_runner(JobEnded())


def exit_with_runner() -> None:
    """The runner holds standard input open, so it closes however the runner ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def silence_twisted() -> None:
    """It prints a traceback, twice, for a bad certificate that the crawl's record names anyway."""
    globalLogBeginner.beginLoggingTo([], redirectStandardIO=False)
    logging.getLogger("twisted").addFilter(lambda _: False)


def main() -> None:
    jobs = JOBS.validate_json(sys.stdin.buffer.readline())
    Thread(target=exit_with_runner, daemon=True).start()
    process = AsyncCrawlerProcess(PROJECT_SETTINGS)
    silence_twisted()
    from twisted.internet import reactor  # importing it any sooner would install the wrong one

    task = asyncio.get_event_loop().create_task(crawl_in_turn(process, jobs))
    task.add_done_callback(lambda _: reactor.stop())  # type: ignore[misc]
    process.start(stop_after_crawl=False, install_signal_handlers=False)
    task.result()


if __name__ == "__main__":
    main()
