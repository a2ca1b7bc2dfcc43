"""Completes readings into one normalised table, for use with no workspace."""

import logging
from collections.abc import Iterable, Iterator

import pyarrow as pa

from crowdvoice.core.schema import REVIEW_SCHEMA
from crowdvoice.readers.drafts import Completer
from crowdvoice.readers.import_report import ImportReport, Tally, describe_columns
from crowdvoice.readers.reading import Reading

log = logging.getLogger(__name__)


def normalise(
    readings: Iterable[Reading], reports: list[ImportReport], salt: str
) -> Iterator[pa.Table]:
    """Batches of REVIEW_SCHEMA with a distinct id in each row. Adds a report for each reading."""
    ids = _DistinctIds()
    for reading in readings:
        completer, tally = Completer(reading.stem, salt, is_for_store=False), Tally(reading)
        for draft in reading.batches:
            yield ids.apply(tally.add(completer.complete(draft)).select(REVIEW_SCHEMA.names))
        reports.append(tally.report(completer.repeats))


def read_table(readings: Iterable[Reading], salt: str = "") -> pa.Table:
    """All the readings' rows. Only public data may go with no salt."""
    reports: list[ImportReport] = []
    table = pa.concat_tables([REVIEW_SCHEMA.empty_table(), *normalise(readings, reports, salt)])
    for line in describe_columns(reports):
        log.info("%s", "".join(filter(str.isprintable, line)))
    log_reports(reports)
    return table


def log_reports(reports: Iterable[ImportReport]) -> None:
    """For the commands that print no report of their reading."""
    for report in reports:
        if report.withheld:
            log.info("%s: withheld %s", report.file, report.describe_withheld())
        if report.rejected:
            log.warning("%s: rows left out, %s", report.file, report.describe_rejected())
        for note in report.notes:
            log.warning("%s: %s", report.file, note)


class _DistinctIds:
    """Prefixes an id that an earlier row holds with its source, and numbers it if need be."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._copies: dict[str, int] = {}

    def apply(self, batch: pa.Table) -> pa.Table:
        ids = batch["review_id"].to_pylist()
        distinct = set(ids)
        if len(distinct) == len(ids) and self._taken.isdisjoint(distinct):
            self._taken |= distinct
            return batch
        placed = list(map(self._place, ids, batch["source"].to_pylist()))
        return batch.set_column(0, "review_id", pa.array(placed, pa.string()))

    def _place(self, review_id: str, source: str) -> str:
        prefixed = f"{source}:{review_id}"
        while review_id in self._taken:
            self._copies[prefixed] = copies = self._copies.get(prefixed, 0) + 1
            review_id = prefixed if copies == 1 else f"{prefixed}-{copies}"
        self._taken.add(review_id)
        return review_id
