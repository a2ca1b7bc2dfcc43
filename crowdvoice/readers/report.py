"""What an import says about each file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.messages import listed
from crowdvoice.core.schema import ITEM_KEY, REVIEW_SCHEMA, is_off_scale
from crowdvoice.readers.cells import is_blank
from crowdvoice.readers.columns.scales import RATED_COLUMNS, scale_notes
from crowdvoice.readers.reading import Reading


@dataclass
class ImportReport:
    """What became of one file: read = added + revised + known + forgotten + rejected.

    Attributes:
        layout: the public dump that it was recognised as, if any.
        columns: from field to the column that gave it.
        extra: the columns kept in `extra`.
        withheld: the columns that hold personal data, and are not kept.
        items: for each domain found, its item ids.
        forgotten: rows that `forget` keeps out.
        rejected: rows that could not be parsed, counted by reason.
        rejected_lines: where they are in the file.
        rejected_path: where a workspace keeps them.
        unread: for "rating" and "date", the lines that were imported without theirs.
    """

    file: str
    layout: str | None
    columns: dict[str, str]
    extra: list[str]
    withheld: list[str]
    items: dict[str, list[str]]
    read: int
    added: int
    revised: int = 0
    known: int = 0
    rejected: dict[str, int] = field(default_factory=dict)
    rejected_lines: list[int] = field(default_factory=list)
    rejected_path: Path | None = None
    notes: list[str] = field(default_factory=list)
    forgotten: int = 0
    unread: dict[str, list[int]] = field(default_factory=dict)

    def __str__(self) -> str:
        title = f"{self.file} ({self.layout})" if self.layout else self.file
        revised = f"{self.revised:,} revised, " if self.revised else ""
        forgotten = f"{self.forgotten:,} forgotten, " if self.forgotten else ""
        lines = [
            ("columns", ", ".join(f"{column} -> {name}" for name, column in self.columns.items())),
            ("extra", listed(self.extra)),
            ("withheld", self.describe_withheld()),
            ("domains", listed([_describe_domain(*pair) for pair in self.items.items()])),
            (
                "rows",
                f"{self.read:,} read, {self.added:,} added, {revised}{self.known:,} already known, "
                f"{forgotten}{len(self.rejected_lines):,} rejected",
            ),
            ("rejected", self.describe_rejected()),
            *(("note", note) for note in self.notes),
        ]
        return "\n".join([title, *(f"  {label:<9}{text}" for label, text in lines if text)])

    def describe_withheld(self) -> str:
        names = ", ".join(self.withheld)
        return names and f"{names} (personal data; --keep COLUMN keeps one)"

    def describe_rejected(self) -> str:
        if not self.rejected:
            return ""
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in self.rejected.items())
        kept = f"; kept in {self.rejected_path}" if self.rejected_path else ""
        return f"{reasons} (line {listed(self.rejected_lines)}){kept}"


class Tally:
    """Watches a reading's completed batches go by, to report on them."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._rows = self._empty = 0
        self._items = [REVIEW_SCHEMA.empty_table().select(ITEM_KEY)]
        self._rated: list[pa.Table] = []
        self._off_scale: list[int] = []

    def add(self, batch: pa.Table) -> pa.Table:
        self._rows += len(batch)
        self._empty += pc.sum(
            pc.and_(is_blank(batch["text"]), is_blank(batch["title"])), min_count=0
        ).as_py()
        self._off_scale += batch["line"].filter(is_off_scale(batch)).drop_null().to_pylist()
        self._items.append(batch.select(ITEM_KEY))
        self._rated.append(batch.select(RATED_COLUMNS).filter(pc.is_valid(batch["rating"])))
        return batch

    def report(self, repeats: int) -> ImportReport:
        reading = self._reading
        ratings = sorted([*reading.unread.get("rating", []), *self._off_scale])
        return ImportReport(
            file=reading.name,
            layout=reading.layout,
            columns=reading.columns,
            extra=reading.extra,
            withheld=reading.withheld,
            items=self._items_by_domain(),
            read=self._rows + len(reading.rejected),
            added=self._rows,
            rejected=dict(Counter(row.reason for row in reading.rejected)),
            rejected_lines=[row.line for row in reading.rejected],
            notes=[*reading.notes, *self._notes(repeats)],
            unread=reading.unread | ({"rating": ratings} if ratings else {}),
        )

    def _items_by_domain(self) -> dict[str, list[str]]:
        groups = pa.concat_tables(self._items).group_by("domain", use_threads=False)
        rows = groups.aggregate([("item_id", "distinct")]).to_pylist()
        return {row["domain"]: sorted(row["item_id_distinct"]) for row in rows}

    def _notes(self, repeats: int) -> Iterator[str]:
        if self._empty:
            yield f"Rows with no text: {self._empty:,}"
        if repeats:
            yield f"Rows that repeat another's item, date, title and text: {repeats:,}"
        if self._rated:
            yield from scale_notes(pa.concat_tables(self._rated))


def _describe_domain(domain: str, items: list[str]) -> str:
    return (
        f"{domain} (item {items[0][:50]})"
        if len(items) == 1
        else f"{domain} ({len(items):,} items)"
    )
