"""The item pipeline."""

import logging
import os

from crowdvoice.crawlers.messages import Event, send_to_runner

log = logging.getLogger(__name__)


class ReportToRunner:
    """Sends each event to the runner, which holds the workspace lock and does all the writing."""

    def process_item(self, item: Event) -> Event:
        try:
            send_to_runner(item)
        except BrokenPipeError:
            os._exit(1)
        except Exception:
            # Scrapy would drop the page and go on, and a checkpoint would then hide the gap.
            log.exception("Could not report a page")
            os._exit(1)
        return item
