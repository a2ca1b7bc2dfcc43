"""The steps that reach outside: the crawl, each inbox and database, and each export."""

from functools import partial

from crowdvoice.config.connections import Database, Destination, Inbox
from crowdvoice.config.params import PipelineSettings
from crowdvoice.config.sources import Source
from crowdvoice.core.addresses import shown
from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.runner import crawl_sources
from crowdvoice.flows.monitoring.records import CRAWL_STEP, DATABASE_STEP, EXPORT_STEP, INBOX_STEP
from crowdvoice.flows.runtime.supervision import say
from crowdvoice.flows.steps import Steps
from crowdvoice.tasks.connections.export import export_tables
from crowdvoice.tasks.connections.inbox import forget_other_inboxes, import_inbox


def crawl_and_import(run: Steps, settings: PipelineSettings, may_crawl: bool) -> None:
    if may_crawl and settings.sources:
        run.run(CRAWL_STEP, partial(_crawl, run, settings.sources))
    # A worker that only trains need not see the inboxes.
    if run.record.kind != "retrain":
        for inbox in settings.inboxes:
            run.run(
                f"{INBOX_STEP} {shown(inbox.folder)}", partial(_read_inbox, run.workspace, inbox)
            )
        forget_other_inboxes(run.workspace, settings.inboxes)
        for number, database in enumerate(settings.databases, 1):
            name = f"{DATABASE_STEP} {number}, {database.name}"
            run.run(name, partial(_read_database, run.workspace, database))


def export_all(run: Steps, destinations: list[Destination]) -> None:
    for each in destinations:
        run.run(f"{EXPORT_STEP} {shown(each.url)}", partial(_export, run.workspace, each))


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
    say(INBOX_STEP)(next(lines, f"{shown(inbox.folder)} has nothing new"))
    for line in lines:
        say(INBOX_STEP)(line)


def _read_database(workspace: Workspace, database: Database) -> None:
    # SQLAlchemy is slow to load, and most workspaces need none.
    from crowdvoice.tasks.connections.database_source import import_database

    for line in import_database(workspace, database) or [f"{database.name} has nothing new"]:
        say(DATABASE_STEP)(line)


def _export(workspace: Workspace, destination: Destination) -> None:
    say(EXPORT_STEP)(str(export_tables(workspace, destination.url, workspace.root)))
