"""Decides which column is which field: by `--map`, else by layout, else by name and content."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.readers.cells import trimmed
from crowdvoice.readers.columns.headers import FIELD_NAMES, TEXT_NAMES, candidates, key
from crowdvoice.readers.columns.layouts import OWN, Layout, find_layout
from crowdvoice.readers.columns.parsing import TYPED_FIELDS, Parsed, parse_column
from crowdvoice.readers.columns.personal_data import identifies_people
from crowdvoice.readers.columns.values import parse_flag
from crowdvoice.readers.options import MissingColumnError, ReadOptions
from crowdvoice.readers.spool import Spool

# The share of a column's values that must parse for its name to be believed. A "grade" or "label"
# from 1 to 5 parses in part, and is something else.
MIN_PARSED = {"grade": 0.98, "label": 0.9}
USUAL_MIN_PARSED = 0.5
TOTAL_WORDS = {"total", "totals", "grandtotal", "sum", "average", "mean", "合计", "总计", "平均"}


@dataclass
class ColumnMapping:
    """From field to column, and the values of the typed fields."""

    layout: Layout
    columns: dict[str, str] = field(default_factory=dict)
    parsed: dict[str, Parsed] = field(default_factory=dict)
    # For a field that got no column: the one that is named for it, but holds something else.
    refused: dict[str, str] = field(default_factory=dict)


def map_columns(spool: Spool, options: ReadOptions) -> ColumnMapping:
    _refuse_drafts(spool)
    layout = find_layout(spool.columns)
    settled = _settled_columns(layout, spool, options)
    mapping = ColumnMapping(layout, {name: column for name, column in settled.items() if column})
    text = mapping.columns["text"] = settled.get("text") or _text_column(spool, mapping)
    if text in spool.lists:
        raise UserError(
            f"{spool.name}: {text!r} holds lists, not text. Give each review a row of its own, "
            "with its item beside it."
        )
    _drop_total_row(spool, text)
    for name, column in mapping.columns.items():
        if name in TYPED_FIELDS:
            mapping.parsed[name] = parsed = parse_column(name, column, spool, options)
            if name in options.mapping and not _suits(name, parsed):
                raise UserError(
                    f"{spool.name}: {column!r} holds {parsed.first_failure!r}, which cannot be "
                    f"read as {name}. Check --map {name}, or mend the column."
                )
    if options.mapping.get("review_id") and not _identifies_rows(
        spool, settled["review_id"], mapping
    ):
        raise UserError(
            f"{spool.name}: {settled['review_id']!r} gives different reviews the same id. Leave "
            "out --map review_id; if it names the item, use --map item_id instead."
        )
    for name in FIELD_NAMES:
        if name not in settled and name != "text" and mapping.layout is not OWN:
            _recognise(name, spool, mapping, options)
    return mapping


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


def _drop_total_row(spool: Spool, text: str) -> None:
    row = spool.last_row()
    first = next((cell for cell in row.values() if cell.strip()), "")
    if spool.rows > 1 and not row[text].strip() and key(first) in TOTAL_WORDS:
        spool.drop_last_row()
        spool.notes.append(f"The last row, {first!r}, sums up the others and is not read")


def _suits(name: str, parsed: Parsed) -> bool:
    return parsed.share_parsed >= MIN_PARSED.get(name, USUAL_MIN_PARSED)


def _settled_columns(layout: Layout, spool: Spool, options: ReadOptions) -> dict[str, str]:
    """The fields that a flag or the layout decides; "" where no column is to be used."""
    by_key = {key(column): column for column in reversed(spool.columns)}
    mapped = {
        name: column and _find_column(name, column, spool, by_key)
        for name, column in options.mapping.items()
    }
    settled = {
        name: by_key.get(known, "") if known else "" for name, known in layout.columns.items()
    }
    return settled | mapped


def _find_column(field_name: str, name: str, spool: Spool, by_key: dict[str, str]) -> str:
    if name in spool.columns:
        return name
    if key(name) and key(name) in by_key:
        return by_key[key(name)]
    message = f"{spool.name} has no column {name!r}. {suggest(name, spool.columns)}"
    raise MissingColumnError(message, field_name)


def _text_column(spool: Spool, mapping: ColumnMapping) -> str:
    free = [column for column in spool.columns if column not in mapping.columns.values()]
    named = candidates("text", free)
    rivals = [column for column in named if key(column) in TEXT_NAMES] or named
    if len(rivals) > 1:
        rivals = [column for column in rivals if _holds_words(spool, column)] or rivals
    if len(rivals) == 1:
        return rivals[0]
    if rivals:
        raise UserError(
            f"{spool.name} has several columns that could be the review text: "
            f"{_listed(rivals)}. Choose one, as in --map {_flag_value(rivals[0])}."
        )
    longest = max(spool.columns, key=lambda column: next(spool.chunks(column)).nbytes)
    raise UserError(
        f"{spool.name} has no column known to be the review text. Its columns are "
        f"{_listed(spool.columns)}. Name the right one, as in --map {_flag_value(longest)}. "
        "If the first row is a review, add a header above it."
    )


def _holds_words(spool: Spool, column: str) -> bool:
    has_letters = (pc.match_substring_regex(cells, r"\pL") for cells in spool.chunks(column))
    return any(pc.any(found).as_py() for found in has_letters)


def _listed(columns: list[str]) -> str:
    return ", ".join(repr(column[:40]) for column in columns[:30])


def _flag_value(column: str) -> str:
    if not column.isprintable():
        return "text=COLUMN"
    return f"text={column}" if column.isidentifier() else f'"text={column[:60]}"'


def _recognise(name: str, spool: Spool, mapping: ColumnMapping, options: ReadOptions) -> None:
    """Give the field the first free column whose name and content suit it."""
    free = [column for column in spool.columns if column not in mapping.columns.values()]
    doubts = {}
    for column in candidates(name, free):
        if name in ("review_id", "source", "url") and identifies_people(spool.column(column)):
            continue
        if name == "review_id" and not _identifies_rows(spool, column, mapping):
            doubts[column] = "different reviews share one"
            continue
        if name in TYPED_FIELDS:
            parsed = parse_column(name, column, spool, options)
            if not _suits(name, parsed):
                doubts[column] = f"it holds {parsed.first_failure!r}"
                continue
            mapping.parsed[name] = parsed
        mapping.columns[name] = column
        return
    spool.notes += [f"{x!r} is not taken for {name}, as {why}" for x, why in doubts.items()]
    if doubts:
        mapping.refused[name] = next(iter(doubts))


def _identifies_rows(spool: Spool, column: str, mapping: ColumnMapping) -> bool:
    """Whether rows that share an id share their text, as a review exported twice does."""
    ids = trimmed(spool.column(column))
    distinct = pc.count_distinct(ids).as_py()
    if distinct == len(ids) - ids.null_count:
        return True
    texts = [
        pa.array([hash(text) for text in cells.to_pylist()], pa.int64())
        for cells in spool.chunks(mapping.columns["text"])
    ]
    rows = pa.table({"id": ids, "text": pa.chunked_array(texts)}).drop_null()
    return bool(len(rows.group_by(["id", "text"]).aggregate([])) == distinct)
