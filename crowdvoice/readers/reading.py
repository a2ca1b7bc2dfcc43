"""Turns a spooled table into draft batches, by the mapping of its columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.output import without_formula_guard
from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.readers.cells import NO_TEXT, trimmed
from crowdvoice.readers.columns.extra import pack_extra
from crowdvoice.readers.columns.headers import key
from crowdvoice.readers.columns.layouts import OWN, Draft
from crowdvoice.readers.columns.mapping import is_personal, map_columns
from crowdvoice.readers.columns.parsing import unstated_scale, without_missing
from crowdvoice.readers.columns.personal_data import ExtraScreen, masked_cells
from crowdvoice.readers.columns.text_columns import joined
from crowdvoice.readers.columns.values import scale_in_header
from crowdvoice.readers.formats.dispatch import new_spool, spool_tables
from crowdvoice.readers.formats.parquet import read_frame
from crowdvoice.readers.options import Habit, ReadOptions
from crowdvoice.readers.rereading import former_cells
from crowdvoice.readers.sources import Source
from crowdvoice.readers.spool import Rejected, Spool

FRAME_FILE = PurePath("reviews")
# The fields that figures rest on, by the names that reports give them.
COUNTED_FIELDS = {"rating": "rating", "posted_at": "date"}
# Where the values decide, a few rows must not make another item, title or rating than many did.
HABITUAL_FIELDS = ("item_id", "item_name", "title", "rating", "helpful_votes")


@dataclass
class Reading:
    """One table's draft batches, and how they were read. Use the batches before the next Reading.

    Attributes:
        name: how messages name the table.
        stem: what stands in for a missing source and item.
        columns: from field to the column that gave it.
        withheld: the columns that hold personal data, and are not kept.
        unit: "line", or "row" for a format that has no lines.
        unread: for "rating" and "date", the lines whose value could not be read.
        unused: by field, the columns that look as if they could give it.
        habits: for the options of later rows from the same place.
    """

    name: str
    stem: str
    batches: Iterable[pa.Table]
    layout: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    extra: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unit: str = "row"
    unread: dict[str, list[int]] = field(default_factory=dict)
    unused: dict[str, list[str]] = field(default_factory=dict)
    habits: dict[str, Habit] = field(default_factory=dict)


def read_spool(spool: Spool, file: PurePath, options: ReadOptions) -> Reading:
    return _DraftBuilder(spool, file, options).reading()


def read_source(source: Source, options: ReadOptions) -> Iterator[Reading]:
    for spool in spool_tables(source, options):
        if not spool.rows and spool.rejected:
            raise spool.unreadable("only rows")
        if not spool.rows:
            raise UserError(f"{spool.name} holds no reviews. Check that the export finished.")
        yield read_spool(spool, source.file, options)


def read_dataframe(frame: pd.DataFrame, options: ReadOptions) -> Iterator[Reading]:
    with new_spool("The DataFrame") as spool:
        read_frame(frame, spool)
        if spool.columns:
            yield read_spool(spool, FRAME_FILE, options)


def flag_columns(options: ReadOptions, rows: int) -> Draft:
    """The fields that flags set for every row, whatever the file says."""
    flags = {"domain": options.domain, "item_id": options.item}
    return {name: pa.repeat(value.strip(), rows) for name, value in flags.items() if value}


class _DraftBuilder:
    def __init__(self, spool: Spool, file: PurePath, options: ReadOptions) -> None:
        self._spool = spool
        self._file = file
        self._options = options
        self._header = hash_values(sorted(spool.columns))
        self._habit = options.habits.get(self._header, Habit())
        self._mapping = mapping = map_columns(spool, options, self._habit)
        self._layout = mapping.layout
        self._typed = self._typed_fields()
        self._scale = options.rating_max or self._unstated_scale()
        overruled = flag_columns(options, 0)
        self._columns = {name: c for name, c in mapping.columns.items() if name not in overruled}
        others = [x for x in spool.columns if x not in (*self._columns.values(), *mapping.texts)]
        self._kept = {column for column in others if key(column) in map(key, options.keep)}
        self._withheld = [x for x in others if x not in self._kept and is_personal(spool, x)]
        self._extra = [column for column in others if column not in self._withheld]
        self._lines = spool.lines()
        packed = spool.column(mapping.columns["extra"]) if "extra" in mapping.columns else None
        self._screen = packed and ExtraScreen(packed, options.keep)

    def reading(self) -> Reading:
        notes = [*self._spool.notes, *self._parsing_notes()]
        if self._layout is OWN and self._extra:
            notes.append(
                f"Columns outside the review schema are not read: {', '.join(self._extra)}"
            )
        return Reading(
            name=self._spool.name,
            stem=self._file.stem,
            batches=self._batches(),
            layout=self._layout.name,
            columns={name: self._columns[name] for name in self._field_order()}
            | {"text": " + ".join(self._mapping.texts)},
            unused=self._mapping.unused,
            habits={self._header: self._new_habit()},
            extra=[] if self._layout is OWN else self._extra,
            withheld=[*self._withheld, *(self._screen.withheld if self._screen else ())],
            rejected=self._spool.rejected,
            notes=notes,
            unit=self._spool.unit,
            unread=dict(self._unread()),
        )

    def _unread(self) -> Iterator[tuple[str, list[int]]]:
        for name, shown in COUNTED_FIELDS.items():
            if parsed := self._mapping.parsed.get(name):
                is_lost = parsed.failed
            elif column := self._mapping.refused.get(name):
                is_lost = without_missing(self._spool.column(column)).is_valid()
            else:
                continue
            if lines := self._lines[np.asarray(is_lost)].tolist():
                yield shown, lines

    def _field_order(self) -> list[str]:
        return sorted(
            self._columns, key=lambda name: self._spool.columns.index(self._columns[name])
        )

    def _parsing_notes(self) -> Iterator[str]:
        for name, parsed in self._mapping.parsed.items():
            if parsed.note:
                yield parsed.note
            if parsed.first_failure:
                count = pc.sum(parsed.failed).as_py()
                line = self._lines[pc.index(parsed.failed, True).as_py()]
                yield (
                    f"Values of {self._mapping.columns[name]!r} that are no {name} stay in extra: "
                    f"{count:,}, first {parsed.first_failure!r} in {self._spool.unit} {line:,}"
                )

    def _typed_fields(self) -> Draft:
        """Each typed field for the whole file. "4/5" beats a scale's column, a grade its label."""
        fields: Draft = {}
        for name in sorted(self._mapping.parsed):
            for given, column in self._mapping.parsed[name].fields.items():
                fields[given] = pc.coalesce(fields[given], column) if given in fields else column
        return fields

    def _unstated_scale(self) -> float | None:
        """The scale of the ratings that state none."""
        if "rating" not in self._typed or self._layout is OWN:
            return None
        column = self._mapping.columns["rating"]
        known = scale_in_header(column) or self._layout.rating_max or self._habit.rating_max
        return known or unstated_scale(self._typed, column, self._spool.name)

    def _new_habit(self) -> Habit:
        """Five is no finding: a few low ratings out of ten fit it too."""
        kept = {name: x for name, x in self._mapping.columns.items() if name in HABITUAL_FIELDS}
        own = {name: x for name, x in kept.items() if name not in self._options.mapping}
        is_found = self._scale not in (5, self._options.rating_max)
        return Habit(
            [] if self._options.texts else self._mapping.texts,
            own,
            self._scale if is_found else None,
        )

    def _batches(self) -> Iterator[pa.Table]:
        start = 0
        for batch in self._spool.batches():
            yield self._draft(self._cells(batch), start, len(batch))
            start += len(batch)

    def _cells(self, batch: pa.Table) -> Draft:
        cells = {name: batch[name].combine_chunks() for name in batch.column_names}
        if self._layout is OWN and self._file.suffix.lower() == ".csv":
            return {name: without_formula_guard(column) for name, column in cells.items()}
        if missing := self._layout.missing:
            for name in cells.keys() - self._mapping.texts:
                cells[name] = pc.if_else(pc.equal(cells[name], missing), NO_TEXT, cells[name])
        return cells

    def _draft(self, cells: Draft, start: int, rows: int) -> pa.Table:
        draft = {name: column.slice(start, rows) for name, column in self._typed.items()}
        for name, column in self._mapping.columns.items():
            if name not in self._mapping.parsed and name != "text":
                draft[name] = trimmed(cells[column])
        draft["text"] = joined([cells[column] for column in self._mapping.texts])
        if self._layout is not OWN:
            draft["extra"] = pack_extra(self._extra_cells(cells, start, rows), rows)
        elif self._screen:
            draft["extra"] = self._screen.apply(draft["extra"])
        draft["line"] = pa.array(self._lines[start : start + rows])
        self._apply_layout(draft, rows)
        if self._layout.name is None:
            draft |= former_cells(cells, self._columns, self._mapping.texts)
        return pa.table(draft | flag_columns(self._options, rows))

    def _extra_cells(self, cells: Draft, start: int, rows: int) -> Draft:
        extra = {column: trimmed(cells[column]) for column in self._extra}
        for name, parsed in self._mapping.parsed.items():
            if parsed.first_failure:
                column = self._mapping.columns[name]
                extra[column] = pc.if_else(parsed.failed.slice(start, rows), cells[column], NO_TEXT)
        return {x: own if x in self._kept else masked_cells(own) for x, own in extra.items()}

    def _apply_layout(self, draft: Draft, rows: int) -> None:
        for column in DRAFT_SCHEMA:
            draft.setdefault(column.name, pa.nulls(rows, column.type))
        stated = draft["rating_max"]
        draft["rating_max"] = pc.fill_null(stated, self._scale) if self._scale else stated
        if self._layout.adjust:
            self._layout.adjust(draft)
        if self._options.rating_max:
            draft["rating_max"] = pc.fill_null(stated, self._options.rating_max)
        if self._layout is not OWN:
            draft["rating_max"] = pc.if_else(draft["rating"].is_valid(), draft["rating_max"], None)
        for name, value in (("source", self._layout.source), ("domain", self._layout.domain)):
            if value:
                draft[name] = pc.fill_null(draft[name], value)
