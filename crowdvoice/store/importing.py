"""Completes readings into a workspace's store: all of them, or none."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from crowdvoice.core.files import write_text
from crowdvoice.core.hashing import hash_text, hash_values
from crowdvoice.core.workspace import Workspace
from crowdvoice.readers.drafts import Completer
from crowdvoice.readers.import_report import ImportReport, Tally
from crowdvoice.readers.reading import Reading
from crowdvoice.store.imports import ImportRecord, stored_records, unresolved_losses
from crowdvoice.store.intake import Intake
from crowdvoice.store.journal import Store
from crowdvoice.store.tombstones import Tombstones


def store_readings(
    readings: Iterable[Reading], workspace: Workspace, records_all: bool = False
) -> list[ImportReport]:
    """Unless it `records_all`, a file that brings nothing new leaves the store as it was."""
    with workspace.lock():
        return store_with(Intake(Store(workspace)), readings, workspace, records_all)


def store_with(
    intake: Intake, readings: Iterable[Reading], workspace: Workspace, records_all: bool = False
) -> list[ImportReport]:
    """For many imports in a row, which then index the store once."""
    reports, records = [], []
    rejects: dict[Path, str] = {}
    try:
        for reading in readings:
            report, record = _stage(reading, intake)
            if reading.rejected:
                report.rejected_path, lines = _rejects_file(reading, workspace, intake.salt)
                rejects[report.rejected_path] = lines
            reports.append(report)
            records.append(record)
        for path, lines in rejects.items():
            write_text(path, lines)
        stamps = iter(intake.commit())
    finally:
        intake.discard()
    for report, record in zip(reports, records, strict=True):
        record.part = next(stamps) if report.added + report.revised else None
        if records_all or record.part or _is_news(record, Store(workspace)):
            record.save(Store(workspace))
    return reports


def _stage(reading: Reading, intake: Intake) -> tuple[ImportReport, ImportRecord]:
    completer, tally = Completer(reading.stem, intake.salt), Tally(reading)
    receipt = intake.stage(tally.add(completer.complete(draft)) for draft in reading.batches)
    report = tally.report(completer.repeats)
    report.added, report.revised = receipt.added, receipt.revised
    report.known, report.forgotten = receipt.known, receipt.forgotten
    rejected = defaultdict(list)
    for row in reading.rejected:
        rejected[row.reason].append(row.line)
    counts = {name: getattr(report, name) for name in ("read", "known", "forgotten", "unread")}
    return report, ImportRecord(
        file=Path(reading.name).name,
        origin=hash_values(intake.salt, str(Path(reading.name).absolute())),
        unit=reading.unit,
        rejected=rejected,
        withheld=report.withheld,
        covers=receipt.covers,
        **counts,
    )


def _is_news(record: ImportRecord, store: Store) -> bool:
    """A file with no new rows may still have lost other lines than before, or none."""
    unresolved = unresolved_losses(stored_records(store))
    before = [(each.rejected, each.unread) for each in unresolved if record.replaces(each)]
    return before != [(record.rejected, record.unread)] * record.has_losses


def _rejects_file(reading: Reading, workspace: Workspace, salt: str) -> tuple[Path, str]:
    """Named by its content, so that importing a file again leaves no second copy."""
    tombstones = Tombstones.load(workspace)
    kept = (row for row in reading.rejected if not tombstones.names_an_author(row.content, salt))
    lines = "".join(json.dumps(asdict(row), ensure_ascii=False) + "\n" for row in kept)
    return workspace.rejected_lines / f"{reading.stem[:50]}-{hash_text(lines)}.jsonl", lines
