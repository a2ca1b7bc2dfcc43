"""A run's first steps: the crawl, and each inbox."""

from functools import partial

from crowdvoice.config.operations import Inbox
from crowdvoice.config.params import PipelineSettings
from crowdvoice.config.sources import Source
from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.runner import crawl_sources
from crowdvoice.flows.monitoring.records import CRAWL_STEP, INBOX_STEP
from crowdvoice.flows.runtime.supervision import say
from crowdvoice.flows.steps import Steps
from crowdvoice.tasks.maintenance.inbox import forget_other_inboxes, import_inbox


def crawl_and_import(run: Steps, settings: PipelineSettings, may_crawl: bool) -> None:
    if may_crawl and settings.sources:
        run.run(CRAWL_STEP, partial(_crawl, run, settings.sources))
    # A worker that only trains need not see the inboxes.
    if run.record.kind != "retrain":
        for inbox in settings.inboxes:
            run.run(f"{INBOX_STEP} {inbox.folder}", partial(_read_inbox, run.workspace, inbox))
        forget_other_inboxes(run.workspace, settings.inboxes)


def _crawl(run: Steps, sources: list[Source]) -> None:
    """The spiders have retried what could be."""
    records = crawl_sources(run.workspace, sources)
    for record in records:
        say(CRAWL_STEP)(record.describe())
    if failed := [record.describe() for record in records if record.failed]:
        run.record.failed_addresses = len(failed)
        raise RunFailedError("\n".join(failed))


def _read_inbox(workspace: Workspace, inbox: Inbox) -> None:
    lines = import_inbox(workspace, inbox)
    say(INBOX_STEP)(next(lines, f"{inbox.folder} has nothing new"))
    for line in lines:
        say(INBOX_STEP)(line)
