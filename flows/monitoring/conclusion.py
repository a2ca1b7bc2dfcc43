"""Ends a run's record and tells the owner. It needs no Prefect, which may be what failed."""

from contextlib import suppress
from datetime import UTC, datetime

from crowdvoice.core.disk import adjust_reserve
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.notifications import beat, notify
from crowdvoice.flows.monitoring.records import RunRecord, Timetable


def conclude(workspace: Workspace, record: RunRecord) -> list[str]:
    """Hold the workspace lock. Returns what there is to say of the messages sent."""
    record.ended = datetime.now(UTC)
    # With no room even for the record, the one before it tells of a crash, or grows overdue.
    with suppress(OSError):
        adjust_reserve(workspace)
        record.save(workspace)
        if record.kind != "run":
            # Prefect starts a run some seconds early, so a short one ends before it was due.
            since = max(record.ended, record.scheduled or record.ended)
            Timetable.mark(workspace, record.kind, since)
    notes = [notify(workspace, is_complete=record.has_published)]
    if record.has_published and not (record.failures or record.still_open):
        notes.append(beat())
    return [note for note in notes if note]
