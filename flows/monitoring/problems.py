"""All that needs the owner's attention, read from the workspace as it stands."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from crowdvoice.config.operations import Deployment, Schedules
from crowdvoice.config.params import PipelineSettings, load_settings
from crowdvoice.core.addresses import shown
from crowdvoice.core.errors import UserError
from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.records import find_record
from crowdvoice.flows.cron import check_schedules, next_firing
from crowdvoice.flows.monitoring.records import CRAWL_STEP, Kind, Problem, RunRecord, Timetable
from crowdvoice.report.rendering import Record, records
from crowdvoice.store.imports import stored_records
from crowdvoice.store.journal import Store
from crowdvoice.tasks.connections.inbox_ledger import InboxLedger
from crowdvoice.tasks.connections.positions import Position
from crowdvoice.tasks.validation.verdicts import (
    BatchVerdict,
    Verdicts,
    lossy_imports,
    undecided_batches,
)
from crowdvoice.trends.changes import CHANGES_SCHEMA, RATING, drop_redundant

CAUSE_WORDS = 3
# With one of these, `status` exits non-zero.
UNHEALTHY: tuple[Kind, ...] = ("failed", "crashed", "overdue", "rejected")
# A shift is news for this long after its batch came.
SHIFT_DAYS = 7


def find_problems(
    workspace: Workspace,
    settings: PipelineSettings | None = None,
    verdicts: Verdicts | None = None,
) -> list[Problem]:
    """A caller that has read the settings or the verdicts may pass them."""
    verdicts = verdicts or Verdicts.load(workspace)
    held = undecided_batches(workspace, verdicts)
    problems = [
        *_failed_runs(workspace),
        *_quarantined(workspace, held),
        *_shifts(verdicts),
        *_changes(workspace),
    ]
    try:
        settings = settings or load_settings(workspace.params).pipeline
        missed = overdue(workspace, settings.schedules)
    except UserError as error:
        is_known = any(str(error) in problem.text for problem in problems)
        return problems if is_known else [Problem("failed", "run", str(error)), *problems]
    late = [
        Problem("overdue", name, f"The {name} that was due at {due:%Y-%m-%d %H:%M %Z} is overdue.")
        for name, due in missed.items()
    ]
    return [
        *late,
        *_sources(workspace, settings),
        *_quiet(workspace, settings),
        *_lossy(workspace, settings),
        *problems,
    ]


def due_times(workspace: Workspace, schedules: Schedules) -> dict[Deployment, datetime]:
    """Raises UserError for a schedule that Prefect cannot read."""
    check_schedules(schedules)
    marks = Timetable.load(workspace).since.items()
    return {name: due for name, since in marks if (due := next_firing(schedules, name, since))}


def overdue(workspace: Workspace, schedules: Schedules) -> dict[Deployment, datetime]:
    deadline = datetime.now(UTC) - timedelta(minutes=schedules.grace_minutes)
    return {name: due for name, due in due_times(workspace, schedules).items() if due < deadline}


def _failed_runs(workspace: Workspace) -> Iterator[Problem]:
    for record in filter(None, [RunRecord.find(workspace), RunRecord.find(workspace, "prune")]):
        prefix = "prune " if record.kind == "prune" else ""
        if record.state(workspace) == "crashed":
            started = f"{record.started:%Y-%m-%d %H:%M %Z}"
            text = f"The {record.kind} of {started} was killed. The next one takes up its work."
            yield Problem("crashed", f"{prefix}run", text)
        for what, why in (record.still_open | record.failures).items():
            # Each failed address is a problem of its own.
            if what != CRAWL_STEP or not record.failed_addresses:
                name = f"The {record.kind}" if what == "run" else what
                # A run as a whole fails for many causes. Their first words tell them apart.
                cause = " ".join(re.findall(r"[^\W\d]+", why)[:CAUSE_WORDS]) * (what == "run")
                yield Problem("failed", f"{prefix}{what} {cause}", f"{name} failed: {why}")


def _sources(workspace: Workspace, settings: PipelineSettings) -> Iterator[Problem]:
    for source in settings.sources:
        for url in source.urls:
            if (record := find_record(workspace, source, url)) and record.failed:
                yield Problem("source", url, record.describe())


def _quiet(workspace: Workspace, settings: PipelineSettings) -> Iterator[Problem]:
    inboxes = InboxLedger.load(workspace).quiet_since
    feeds = [
        (f"inbox {shown(i.folder)}", i.quiet_days, inboxes.get(i.folder)) for i in settings.inboxes
    ]
    for each in settings.databases:
        since = Position.load(workspace, each).quiet_since
        feeds.append((f"database {each.name}", each.quiet_days, since))
    for source in settings.sources:
        crawls = filter(None, (find_record(workspace, source, url) for url in source.urls))
        times = [record.quiet_since or record.time for record in crawls if not record.failed]
        name = f"{source.spider} source {source.urls[0]}"
        feeds.append((name, source.quiet_days, max(times, default=None)))
    for name, own_days, since in feeds:
        limit = timedelta(days=own_days or settings.checks.max_quiet_days)
        if since and datetime.now(UTC) - since > limit:
            yield Problem("dry", name, f"The {name} has had nothing new since {since:%Y-%m-%d}.")


def _quarantined(workspace: Workspace, held: list[BatchVerdict]) -> Iterator[Problem]:
    for batch in held:
        # A broken feed fails the same checks with a new batch every night.
        feeds = [each.feed for each in batch.profiles]
        failed = [check.name for check in batch.checks if not check.passed]
        yield Problem("quarantined", f"{feeds} {failed}", f"Quarantined {batch.describe()}")
    for file in InboxLedger.load(workspace).quarantined:
        yield Problem("quarantined", file.path, f"Quarantined {file.describe()}")


def _lossy(workspace: Workspace, settings: PipelineSettings) -> Iterator[Problem]:
    imports = stored_records(Store(workspace))
    for record in lossy_imports(workspace, imports, settings.checks.max_rejected):
        accept = f"`crowdvoice quarantine release {record.id}`"
        cure = f"Mend the file and import it again, or accept the loss with {accept}."
        yield Problem("rejected", record.id, f"{record.describe_losses()}. {cure}")


def _shifts(verdicts: Verdicts) -> Iterator[Problem]:
    for alert in verdicts.alerts(datetime.now(UTC) - timedelta(days=SHIFT_DAYS)):
        yield Problem("shift", f"{alert.subject} {alert.check}", alert.finding)


def _changes(workspace: Workspace) -> Iterator[Problem]:
    """Complaints that rose, and ratings that fell."""
    path = workspace.insights / "changes.parquet"
    if not path.exists():
        return
    changes = to_frame(read_parquet(path)).reindex(columns=CHANGES_SCHEMA.names)
    bad_way = changes["measure"].map({"complaints": "up", RATING: "down"})
    for row in records(drop_redundant(changes[changes["direction"] == bad_way])):
        place = " ".join(filter(None, [row["domain"], row["item_id"]]))
        # The day on which a rise began moves a little as more reviews come.
        when = f"{row['began']:%Y-%m}" if row["began"] else row["after_from"]
        subject = RATING if row["measure"] == RATING else row["point_id"] or row["theme_id"]
        yield Problem("complaint", f"{when} {place} {subject}", _describe_change(row, place))


def _describe_change(row: Record, place: str) -> str:
    period = f"from {row['after_from']} to {row['after_to']}"
    if row["measure"] == RATING:
        before, after = (row[side] / row[f"{side}_of"] for side in ("before", "after"))
        cause = f' The point that accounts for most of it is "{row["point"]}".' * bool(row["point"])
        means = f"{after:.2f} {period}, against {before:.2f} before"
        return f"The mean rating fell in {place}: {means}.{cause}"
    subject = f'"{row["point"]}"' if row["point"] else row["theme"]
    news = f"{subject} is a new problem" if row["is_new"] else f"Complaints about {subject} rose"
    return (
        f"{news} in {place}: {row['after']:,} of {row['after_of']:,} analysed reviews {period}, "
        f"against {row['before']:,} of {row['before_of']:,} before."
    ) + f" It began about {row['began']}." * bool(row["began"])
