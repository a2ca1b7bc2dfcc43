"""The item pipeline."""

import sys

from crowdvoice.crawlers.messages import EVENT, Event


class ReportToRunner:
    """Sends each event to the runner, which holds the workspace lock and does all the writing."""

    def process_item(self, item: Event) -> Event:
        sys.stdout.buffer.write(EVENT.dump_json(item) + b"\n")
        sys.stdout.buffer.flush()
        return item
