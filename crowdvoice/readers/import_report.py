"""What an import says about each file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.messages import listed
from crowdvoice.core.schema import ITEM_KEY, REVIEW_SCHEMA, is_off_scale
from crowdvoice.readers.cells import is_blank
from crowdvoice.readers.columns.text_columns import map_flag
from crowdvoice.readers.reading import Reading

RATED_COLUMNS = ["rating", "rating_max", "posted_at"]
LOOKALIKES = {"posted_at": "the date", "rating": "the rating", "item_name": "the item"}
# A run of ratings up to 5 is reported if chance would give it less often than this.
SIGNIFICANCE = 1e-3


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
        unused: by field, the columns that look as if they could give it.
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
    unused: dict[str, list[str]] = field(default_factory=dict)

    def __str__(self) -> str:
        title = f"{self.file} ({self.layout})" if self.layout else self.file
        revised = f"{self.revised:,} revised, " if self.revised else ""
        forgotten = f"{self.forgotten:,} forgotten, " if self.forgotten else ""
        lines = [
            ("columns", self.describe_columns()),
            *(("unused", line) for line in self.describe_unused()),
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

    def describe_columns(self) -> str:
        return ", ".join(f"{column} -> {name}" for name, column in self.columns.items())

    def describe_unused(self) -> list[str]:
        return [
            f"{listed(own)} could be {LOOKALIKES[name]}. To use one: {map_flag(name, own[0])}"
            for name, own in self.unused.items()
        ]

    def describe_withheld(self) -> str:
        names = ", ".join(self.withheld)
        return names and f"{names} (personal data; --keep COLUMN keeps one)"

    def describe_rejected(self) -> str:
        if not self.rejected:
            return ""
        reasons = ", ".join(f"{reason}: {count:,}" for reason, count in self.rejected.items())
        kept = f"; kept in {self.rejected_path}" if self.rejected_path else ""
        return f"{reasons} (line {listed(self.rejected_lines)}){kept}"


def describe_columns(reports: Iterable[ImportReport]) -> list[str]:
    """The lines for each way in which the files' columns were read."""
    files: dict[tuple[str, ...], list[str]] = {}
    for report in reports:
        if report.columns:
            way = report.describe_columns(), *report.describe_unused()
            files.setdefault(way, []).append(PurePath(report.file).name)
    return [
        line
        for (columns, *unused), names in files.items()
        for line in (f"Columns of {listed(names)}: {columns}", *(f"  Unused: {x}" for x in unused))
    ]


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
            unused=reading.unused,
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
            yield from _scale_notes(pa.concat_tables(self._rated))


def _describe_domain(domain: str, items: list[str]) -> str:
    return (
        f"{domain} (item {items[0][:50]})"
        if len(items) == 1
        else f"{domain} ({len(items):,} items)"
    )


def _scale_notes(rated: pa.Table) -> Iterator[str]:
    ratings, scales = rated["rating"], rated["rating_max"]
    off = ratings.filter(is_off_scale(rated))
    if len(off):
        yield f"Ratings off their scale: {len(off):,}, first {off[0].as_py():g}"
    if pc.count_distinct(scales).as_py() > 1:
        yield f"The rating scale changes: {_describe_scales(rated)}"
    elif run := _run_up_to_five(rated):
        yield (
            f"The rating scale may change midway: the {run} ratings are all 5 or less, and the "
            "others are not. If so, give each row's scale in a rating_max column"
        )


def _describe_scales(rated: pa.Table) -> str:
    spans = rated.group_by("rating_max").aggregate(
        [("rating", "count"), ("posted_at", "min"), ("posted_at", "max")]
    )
    descriptions = []
    for span in spans.filter(spans["rating_max"].is_valid()).sort_by("rating_max")[:5].to_pylist():
        first, last = span["posted_at_min"], span["posted_at_max"]
        dates = f" ({first:%Y-%m-%d} to {last:%Y-%m-%d})" if first else ""
        descriptions.append(f"{span['rating_count']:,} out of {span['rating_max']:g}{dates}")
    return ", ".join(descriptions)


def _run_up_to_five(rated: pa.Table) -> str | None:
    """The first or last ratings by date, if they are too low to be on the others' scale."""
    if not pc.any(pc.greater(rated["rating"], 5)).as_py():
        return None
    ratings = rated.sort_by("posted_at")["rating"].to_numpy()
    high = np.flatnonzero(ratings > 5)
    # Smoothed, so that a stray or two do not count as a scale.
    share_high = (len(high) - 1) / (high[-1] - high[0] + 10)
    for end, length in (("first", high[0]), ("last", len(ratings) - 1 - high[-1])):
        if len(high) >= 5 and (1 - share_high) ** length < SIGNIFICANCE:
            return f"{end} {length:,}"
    return None
