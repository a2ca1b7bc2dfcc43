"""Decides which column is which field: by `--map`, else by layout, else by name and values."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.readers.cells import is_blank, trimmed
from crowdvoice.readers.columns.header_rows import take_further_header_rows
from crowdvoice.readers.columns.headers import FIELD_NAMES, candidates, key
from crowdvoice.readers.columns.inference import Inference
from crowdvoice.readers.columns.layouts import OWN, Layout, find_layout
from crowdvoice.readers.columns.parsing import TYPED_FIELDS, Parsed, parse_column, unstated_scale
from crowdvoice.readers.columns.personal_data import holds_personal_data, identifies_people, sampled
from crowdvoice.readers.columns.profiles import Profiles
from crowdvoice.readers.columns.text_columns import TextColumns
from crowdvoice.readers.columns.values import parse_flag
from crowdvoice.readers.options import Habit, MissingColumnError, ReadOptions
from crowdvoice.readers.spool import Spool

# The share of a column's values that must parse for its name to be believed. A "grade" or "label"
# from 1 to 5 parses in part, and is something else.
MIN_PARSED = {"grade": 0.98, "label": 0.9}
USUAL_MIN_PARSED = 0.5
TOTAL_WORDS = {"total", "totals", "grandtotal", "sum", "average", "mean", "合计", "总计", "平均"}
# Items come first, since a figure that follows from the item is no review's rating.
INFERRED_FIELDS = (
    *("author", "item_id", "item_name", "title", "rating", "label", "recommended", "posted_at"),
    *("review_id", "verified", "helpful_votes"),
)


@dataclass
class ColumnMapping:
    """From field to column, and the values of the typed fields.

    Attributes:
        texts: all the columns of the text. `columns` has the first.
        refused: for a field with no column, the one that has its name but holds other things.
        unused: by field, the columns that look as if they could give it.
    """

    layout: Layout
    columns: dict[str, str] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)
    parsed: dict[str, Parsed] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    unused: dict[str, list[str]] = field(default_factory=dict)

    def free(self, spool: Spool) -> list[str]:
        return [x for x in spool.columns if x not in (*self.columns.values(), *self.texts)]


def map_columns(spool: Spool, options: ReadOptions, habit: Habit) -> ColumnMapping:
    _refuse_drafts(spool)
    take_further_header_rows(spool)
    mapper = _Mapper(spool, options, habit)
    mapper.find_text()
    mapper.check_settled()
    if mapper.mapping.layout is not OWN:
        mapper.find_the_rest()
    return mapper.mapping


def is_personal(spool: Spool, column: str) -> bool:
    blanks = pa.chunked_array(map(is_blank, spool.chunks(column)), pa.bool_())
    cells = spool.take(column, sampled(np.flatnonzero(pc.invert(blanks))))
    return holds_personal_data([column, *spool.labels.get(column, [])], filter(None, cells))


class _Mapper:
    def __init__(self, spool: Spool, options: ReadOptions, habit: Habit) -> None:
        self._spool, self._options, self._habit = spool, options, habit
        layout = find_layout(spool.columns)
        self._settled = _settled_columns(layout, spool, options)
        self.mapping = ColumnMapping(layout, {x: own for x, own in self._settled.items() if own})
        self._profiles, self._is_personal = Profiles(spool), cache(partial(is_personal, spool))

    def find_text(self) -> None:
        spool, mapping = self._spool, self.mapping
        given = [x for name in self._options.texts for x in _find_texts(name, spool)]
        known = [self._settled["text"]] if "text" in self._settled else []
        texts, title = given or known or self._habit.texts, None
        if not texts:
            texts, title = TextColumns(
                spool, self._profiles, mapping.free(spool), self._is_personal
            ).find()
        mapping.texts, mapping.columns["text"] = list(dict.fromkeys(texts)), texts[0]
        if title and "title" not in self._settled and not candidates("title", mapping.free(spool)):
            mapping.columns["title"] = title
        if lists := spool.lists.intersection(texts):
            raise UserError(
                f"{spool.name}: {min(lists)!r} holds lists, not text. Give each review a row of "
                "its own, with its item beside it."
            )
        _drop_total_row(spool, texts)

    def check_settled(self) -> None:
        spool, mapping, options = self._spool, self.mapping, self._options
        for name, column in mapping.columns.items():
            if name in TYPED_FIELDS:
                mapping.parsed[name] = parsed = parse_column(name, column, spool, options)
                if name in options.mapping and not _suits(name, parsed):
                    raise UserError(
                        f"{spool.name}: {column!r} holds {parsed.first_failure!r}, which cannot "
                        f"be read as {name}. Check --map {name}, or mend the column."
                    )
        ids = self._settled.get("review_id")
        if ids and options.mapping.get("review_id") and not self._identifies_rows(ids):
            raise UserError(
                f"{spool.name}: {ids!r} gives different reviews the same id. Leave out --map "
                "review_id; if it names the item, use --map item_id instead."
            )

    def find_the_rest(self) -> None:
        """A known layout has nothing that its names do not tell."""
        spool, mapping = self._spool, self.mapping
        inference = Inference(spool, self._profiles, mapping.columns, self._is_personal)
        is_known = mapping.layout.name is not None
        for name, column in self._habit.columns.items():
            self._take(name, [column])
        for name, column in ({} if is_known else inference.overruled(mapping.free(spool))).items():
            self._take(name, [column])
        doubts = {x: self._take(x, inference.named(x, mapping.free(spool))) for x in FIELD_NAMES}
        for name in () if is_known else INFERRED_FIELDS:
            if self._is_open(name):
                self._infer(name, inference.columns_for(name, mapping.free(spool)))
        free = mapping.free(spool)
        for name, own in doubts.items():
            for column, why in own.items() if self._is_open(name) else ():
                if column in free:
                    spool.notes.append(f"{column!r} is not taken for {name}, as {why}")
                    mapping.refused.setdefault(name, column)
        for name, columns in ({} if is_known else inference.lookalikes(free)).items():
            shown = [column for column in columns if not self._is_personal(column)]
            if shown and self._settled.get(name) != "":
                mapping.unused[name] = shown

    def _is_open(self, name: str) -> bool:
        return name not in self._settled and name not in self.mapping.columns

    def _infer(self, name: str, columns: list[str]) -> None:
        """A mere guess stops no file: a column with an unclear scale or dates stays unused."""
        for column in columns:
            with suppress(UserError):
                if name == "rating" and not self._options.rating_max:
                    parsed = parse_column(name, column, self._spool, self._options)
                    unstated_scale(parsed.fields, column, self._spool.name)
                self._take(name, [column])

    def _take(self, name: str, columns: list[str]) -> dict[str, str]:
        """Gives an open field the first free column that suits it. Says why the others do not."""
        spool, doubts = self._spool, {}
        for column in columns:
            if not self._is_open(name) or column not in self.mapping.free(spool):
                continue
            if name in ("review_id", "source", "url") and identifies_people(spool.column(column)):
                continue
            if name == "review_id" and not self._identifies_rows(column):
                doubts[column] = "different reviews share one"
                continue
            if name in TYPED_FIELDS:
                parsed = parse_column(name, column, spool, self._options)
                if not _suits(name, parsed):
                    doubts[column] = f"it holds {parsed.first_failure!r}"
                    continue
                self.mapping.parsed[name] = parsed
            self.mapping.columns[name] = column
        return doubts

    def _identifies_rows(self, column: str) -> bool:
        """Whether rows that share an id share their text, as a review exported twice does."""
        ids = trimmed(self._spool.column(column))
        distinct = pc.count_distinct(ids).as_py()
        if distinct == len(ids) - ids.null_count:
            return True
        texts = [
            pa.array([hash(text) for text in cells.to_pylist()], pa.int64())
            for cells in self._spool.chunks(self.mapping.columns["text"])
        ]
        rows = pa.table({"id": ids, "text": pa.chunked_array(texts)}).drop_null()
        return bool(len(rows.group_by(["id", "text"]).aggregate([])) == distinct)


def _refuse_drafts(spool: Spool) -> None:
    """What `suggest` wrote has a column named comment, and would pass for people's reviews."""
    by_key = {key(column): column for column in spool.columns}
    if {"comment", "generated"} <= by_key.keys():
        marks = pc.unique(spool.column(by_key["generated"])).drop_null().to_pylist()
        if any(map(parse_flag, marks)):
            raise UserError(
                f"{spool.name} holds generated comments, which are never read as reviews. Give a "
                "file without the rows that its column 'generated' marks."
            )


def _drop_total_row(spool: Spool, texts: list[str]) -> None:
    row = spool.last_row()
    first = next((cell for cell in row.values() if cell.strip()), "")
    if (
        spool.rows > 1
        and not any(row[text].strip() for text in texts)
        and key(first) in TOTAL_WORDS
    ):
        spool.drop_last_row()
        spool.notes.append(f"The last row, {first!r}, sums up the others and is not read")


def _suits(name: str, parsed: Parsed) -> bool:
    return parsed.share_parsed >= MIN_PARSED.get(name, USUAL_MIN_PARSED)


def _settled_columns(layout: Layout, spool: Spool, options: ReadOptions) -> dict[str, str]:
    """The fields that a flag or the layout decides; "" where no column is to be used."""
    by_key = {key(column): column for column in reversed(spool.columns)}
    mapped = {
        name: str(column) and _find_column(name, str(column), spool)
        for name, column in options.mapping.items()
        if name != "text"
    }
    settled = {
        name: by_key.get(known, "") if known else "" for name, known in layout.columns.items()
    }
    return settled | mapped


def _find_texts(name: str, spool: Spool) -> list[str]:
    """One column, or failing that several between commas."""
    try:
        return [_find_column("text", name, spool)]
    except MissingColumnError:
        if "," not in name:
            raise
    return [_find_column("text", each.strip(), spool) for each in name.split(",")]


def _find_column(field_name: str, name: str, spool: Spool) -> str:
    alike = [
        x
        for x in spool.columns
        if key(name) and key(name) in map(key, (x, *spool.labels.get(x, [])))
    ]
    if name in spool.columns or alike:
        return name if name in spool.columns else min(alike, key=lambda x: key(x) != key(name))
    message = f"{spool.name} has no column {name!r}. {suggest(name, spool.columns)}"
    raise MissingColumnError(message, field_name)
