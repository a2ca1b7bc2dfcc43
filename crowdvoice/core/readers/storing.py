"""Completes readings into a workspace's store: all of them, or none."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from crowdvoice.core.drafts import Completer
from crowdvoice.core.files import write_text
from crowdvoice.core.hashing import hash_text
from crowdvoice.core.intake import Intake
from crowdvoice.core.readers.reading import Reading
from crowdvoice.core.readers.report import ImportReport, Tally
from crowdvoice.core.store import Store
from crowdvoice.core.tombstones import Tombstones
from crowdvoice.core.workspace import Workspace


def store_readings(readings: Iterable[Reading], workspace: Workspace) -> list[ImportReport]:
    with workspace.lock():
        return store_with(Intake(Store(workspace)), readings, workspace)


def store_with(
    intake: Intake, readings: Iterable[Reading], workspace: Workspace
) -> list[ImportReport]:
    """For many imports in a row, which then index the store once."""
    reports = []
    rejects: dict[Path, str] = {}
    try:
        for reading in readings:
            report = _stage(reading, intake, workspace.salt())
            if reading.rejected:
                report.rejected_path, lines = _rejects_file(reading, workspace)
                rejects[report.rejected_path] = lines
            reports.append(report)
        for path, lines in rejects.items():
            write_text(path, lines)
        intake.commit()
    finally:
        intake.discard()
    return reports


def _stage(reading: Reading, intake: Intake, salt: str) -> ImportReport:
    completer, tally = Completer(reading.stem, salt), Tally(reading)
    receipt = intake.stage(tally.add(completer.complete(draft)) for draft in reading.batches)
    report = tally.report(completer.repeats)
    report.added, report.revised = receipt.added, receipt.revised
    report.known, report.forgotten = receipt.known, receipt.forgotten
    return report


def _rejects_file(reading: Reading, workspace: Workspace) -> tuple[Path, str]:
    """Named by its content, so that importing a file again leaves no second copy."""
    tombstones, salt = Tombstones.load(workspace), workspace.salt()
    kept = (row for row in reading.rejected if not tombstones.names_an_author(row.content, salt))
    lines = "".join(json.dumps(asdict(row), ensure_ascii=False) + "\n" for row in kept)
    return workspace.rejected_lines / f"{reading.stem[:50]}-{hash_text(lines)}.jsonl", lines
