"""How a workspace stands. It reads only, so it answers during a run too."""

from contextlib import suppress
from typing import Any

from crowdvoice.config.params import PipelineSettings, load_settings
from crowdvoice.core.errors import UserError
from crowdvoice.core.parquet import count_rows, to_frame
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.tallies import add_up
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.crawlers.records import last_crawls
from crowdvoice.flows.monitoring.problems import UNHEALTHY, due_times, find_problems
from crowdvoice.flows.monitoring.records import RunRecord
from crowdvoice.flows.runtime.launch import served_api
from crowdvoice.store.imports import count_lines, stored_records, unresolved_losses
from crowdvoice.store.journal import Store, part_stamp
from crowdvoice.tasks.snapshot import why_retraining_is_due
from crowdvoice.tasks.storage.capability_status import capability_statuses
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.validation.verdicts import (
    BatchVerdict,
    Verdicts,
    rows_by_source,
    undecided_batches,
)


def status(workspace: PathLike = ".") -> dict[str, Any]:
    """Rows, crawls, the last run, the checks and each champion, as plain JSON values.

    `healthy` is false if the last run failed or crashed, if a scheduled one is overdue, or if too
    much of a file could not be read.
    """
    opened = Workspace.open(workspace)
    verdicts, settings = Verdicts.load(opened), None
    # A mistake in the settings is among the problems.
    with suppress(UserError):
        settings = load_settings(opened.params).pipeline
    held = undecided_batches(opened, verdicts)
    problems = find_problems(opened, settings, verdicts)
    run = _run(opened, RunRecord.find(opened))
    has_failed = run is not None and bool(run["errors"] or run["still_open"])
    return {
        "workspace": str(opened.root),
        "healthy": not has_failed and not any(each.kind in UNHEALTHY for each in problems),
        "problems": [{"kind": each.kind, "text": each.text} for each in problems],
        "rows": _rows(opened, verdicts, held),
        "crawls": [
            {**record.model_dump(mode="json"), "failed": record.failed, "text": record.describe()}
            for record in last_crawls(opened)
        ],
        "last_run": run,
        "last_prune": _run(opened, RunRecord.find(opened, "prune")),
        "schedules": _schedules(opened, settings),
        "checks": {
            "batches_passed": len(verdicts.batches) - len(verdicts.quarantined),
            "quarantined": [
                {**batch.model_dump(include={"part", "rows", "checks"}), "text": batch.describe()}
                for batch in held
            ],
            "store": [check.model_dump() for check in verdicts.store],
        },
        "capabilities": capability_statuses(opened),
        "report": str(opened.report) if opened.report.exists() else None,
    }


def _run(workspace: Workspace, run: RunRecord | None) -> dict[str, Any] | None:
    if run is None:
        return None
    plain = run.model_dump(mode="json", exclude={"failures", "failed_addresses"})
    return {"state": run.state(workspace), **plain, "errors": run.errors}


def _schedules(workspace: Workspace, settings: PipelineSettings | None) -> dict[str, Any]:
    due = {}
    with suppress(UserError):
        due = due_times(workspace, settings.schedules) if settings else {}
    return {
        "served_at": served_api(workspace),
        "due": {name: time.isoformat() for name, time in due.items()},
        "retraining_due": why_retraining_is_due(workspace),
    }


def _rows(workspace: Workspace, verdicts: Verdicts, held: list[BatchVerdict]) -> dict[str, Any]:
    stored = {name: count_rows(path) for name, path in Store(workspace).parts().items()}
    losses = unresolved_losses(stored_records(Store(workspace)))
    checked = {batch.stamp for batch in verdicts.batches}
    rows: dict[str, Any] = {
        "stored": sum(stored.values()),
        "unchecked": sum(
            count for name, count in stored.items() if part_stamp(name) not in checked
        ),
        "quarantined": sum(batch.rows for batch in held),
        "sources": rows_by_source(verdicts),
        "prepared": 0,
        "rejected": count_lines(each.rejected for each in losses),
        "unread": count_lines(each.unread for each in losses),
        "files": [
            each.model_dump(include={"id", "file", "unit", "read", "rejected", "unread"})
            | {"text": each.describe_losses()}
            for each in losses
        ],
        "domains": {},
    }
    prepared = Prepared(workspace)
    if prepared.index_path.exists():
        index = map(to_frame, prepared.index(ITEM_KEY))
        items = add_up((each.groupby(ITEM_KEY, as_index=False).size() for each in index), ITEM_KEY)
        domains = items.groupby("domain").agg(reviews=("size", "sum"), items=("size", "size"))
        rows["prepared"] = prepared.count()
        rows["rejected"] |= prepared.rejections()
        rows["domains"] = domains.to_dict("index")
    return rows
