"""Crawls sources into a workspace. A child process fetches and parses; only this one writes."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta

from crowdvoice.config.sources import SAMPLE_ORIGIN, Source
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.endings import Ending
from crowdvoice.crawlers.messages import EVENT, JOBS, Event, Job, JobEnded, ListingEnded
from crowdvoice.crawlers.records import CrawlRecord, load_progress
from crowdvoice.crawlers.writer import CrawlWriter
from crowdvoice.sample.server import serve_sample
from crowdvoice.store.intake import Intake
from crowdvoice.store.journal import Store

WORKER_COMMAND = [sys.executable, "-P", "-m", "crowdvoice.crawlers.worker"]
WORKER_DIED = ListingEnded(listing="", ending=Ending.CRASHED, detail="the crawling process died")


def crawl_sources(workspace: Workspace, sources: Sequence[Source]) -> list[CrawlRecord]:
    """Crawl each URL of each source in turn, and return a record of each, failed or not.

    Hold the workspace lock.
    """
    starts = [(source, url) for source in sources for url in dict.fromkeys(source.urls)]
    if not starts:
        return []
    records: list[CrawlRecord] = []
    with ExitStack() as stack:
        needs_sample = any(url.startswith(SAMPLE_ORIGIN) for _, url in starts)
        sample_origin = stack.enter_context(serve_sample()) if needs_sample else ""
        jobs = [_job(workspace, source, url, sample_origin) for source, url in starts]
        events = stack.enter_context(_worker(workspace, jobs))
        store = Store(workspace)
        intake = Intake(store)
        for source, url in starts:
            writer = CrawlWriter(store, intake, source, url)
            worker_lives = _write_job(events, writer)
            records.append(writer.finish())
            if not worker_lives and (remaining := jobs[len(records) :]):
                events = stack.enter_context(_worker(workspace, remaining))
    return records


def _job(workspace: Workspace, source: Source, url: str, sample_origin: str) -> Job:
    address = source.address(url)
    oldest = datetime.now(UTC) - timedelta(days=source.reread_days)
    stored = load_progress(workspace, source, url).checkpoints
    checkpoints = {name: each for name, each in stored.items() if each.read_in_full > oldest}
    changes: dict[str, object] = {"urls": [url]}
    if url.startswith(SAMPLE_ORIGIN):
        address = sample_origin + url.removeprefix(SAMPLE_ORIGIN)
        changes["delay_seconds"] = 0.0
    return Job(source=source.model_copy(update=changes), address=address, checkpoints=checkpoints)


def _write_job(events: Iterator[Event], writer: CrawlWriter) -> bool:
    """Pass one job's events to the writer, and say whether the worker saw the job through."""
    while True:
        try:
            event = next(events, None)
        except KeyboardInterrupt:
            # Only while waiting: a writer that was interrupted itself may be half way through.
            writer.flush()
            raise
        if isinstance(event, JobEnded):
            return True
        writer.add(event or WORKER_DIED)
        if event is None:
            return False


@contextmanager
def _worker(workspace: Workspace, jobs: list[Job]) -> Iterator[Iterator[Event]]:
    with subprocess.Popen(
        WORKER_COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=workspace.child_environment(),
        # Ctrl-C is for this process, which stores what it has and then ends the worker.
        start_new_session=True,
    ) as worker:
        assert worker.stdin and worker.stdout
        try:
            with suppress(BrokenPipeError):
                worker.stdin.write(JOBS.dump_json(jobs) + b"\n")
                worker.stdin.flush()
            # A worker that dies while writing leaves an unfinished line.
            yield (EVENT.validate_json(line) for line in worker.stdout if line.endswith(b"\n"))
        finally:
            worker.kill()
            with suppress(BrokenPipeError):
                worker.stdin.close()
