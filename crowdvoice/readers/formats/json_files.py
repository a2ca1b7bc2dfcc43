"""Reads JSON Lines and JSON documents, one record at a time. NaN is taken, as Python writes it.

The reviews may be wrapped, as in an API's response or a product with its reviews.
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import IO, Any

from crowdvoice.core.errors import UserError
from crowdvoice.readers import limits
from crowdvoice.readers.cells import add_records
from crowdvoice.readers.columns.headers import FIELD_NAMES, TEXT_NAMES, key
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.sources import Source
from crowdvoice.readers.spool import Spool

OBJECT_LINE = re.compile(r"^\{.*\}[ \t]*$", re.MULTILINE)
BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
DECODER = json.JSONDecoder(strict=False)

# A value, and the line that it starts on.
Values = Iterator[tuple[int, Any]]
Record = dict[str, Any]

# The keys of a wrapper that tell its reviews' item, and the columns that they become.
ITEM_COLUMNS = {
    **{name: field for field in ("item_id", "item_name", "domain") for name in FIELD_NAMES[field]},
    **{"id": "item_id", "name": "item_name", "title": "item_name"},
}
LIST_NAMES = {"reviews", "comments", "评论", "评价"}
# A record with one of these is a review, even if its text is missing.
REVIEW_KEYS = {"message", "feedback", "reviewid", "reviewer", "reviewerid", "user", "userid"}
cached_key = lru_cache(maxsize=10 * limits.MAX_COLUMNS)(key)


def read_json(source: Source, options: ReadOptions, spool: Spool, head: str) -> None:
    start = head.lstrip()[:2]
    has_lines = source.suffix in (".jsonl", ".ndjson") or len(OBJECT_LINE.findall(head)) > 1
    is_array = start.startswith("[")
    unwrapper = _Unwrapper(spool, options.mapping)
    try:
        if has_lines and not is_array and start != "{\n":
            spool.unit = "line"
            add_records(spool, unwrapper.reviews(_line_values(source, options, spool), whole=False))
        else:
            with source.text(options.encoding) as stream:
                values = _Document(source.name, stream).values()
                add_records(spool, unwrapper.reviews(values, whole=not is_array))
    except RecursionError:
        raise UserError(f"{source.name} is nested too deep. Give it flat objects.") from None


def _line_values(source: Source, options: ReadOptions, spool: Spool) -> Values:
    for number, line in source.lines(options.encoding):
        try:
            yield number, DECODER.decode(line.rstrip().removesuffix(","))
        except (ValueError, RecursionError):
            spool.reject(number, "not valid JSON", line)


class _Document:
    """The elements of a top array, or else the top values, holding little more than one."""

    def __init__(self, name: str, stream: IO[str]) -> None:
        self._name = name
        self._stream = stream
        self._text = ""
        self._at = 0
        self._line = 1

    def values(self) -> Values:
        in_array = False
        while character := self._next_character():
            if character == "[]"[in_array]:
                in_array = not in_array
                self._advance(self._at + 1)
            else:
                yield self._line, self._decode()
        if in_array:
            raise self._invalid("its array is never closed", self._line)

    def _next_character(self) -> str:
        while True:
            gap = BETWEEN_VALUES.match(self._text, self._at)
            self._advance(gap.end() if gap else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _decode(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                line = self._line + self._text.count("\n", self._at, error.pos)
                # Only a fault in the last string or token can be the mere end of the buffer.
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 20
                if not (is_cut and self._read_more()):
                    raise self._invalid(error.msg, line) from None
            except (ValueError, RecursionError):
                raise self._invalid("nested too deep, or a number too long", self._line) from None
            else:
                self._advance(end)
                return value

    def _read_more(self) -> bool:
        """Double what is held, so that a long value is parsed only a few times."""
        held = len(self._text) - self._at
        if held >= limits.MAX_OBJECT_CHARACTERS:
            raise UserError(
                f"{self._name}, line {self._line:,}: one value is over the limit of "
                f"{limits.MAX_OBJECT_CHARACTERS:,} characters. Save the reviews as JSON Lines, or "
                "as an array with nothing around it."
            )
        wanted = min(max(held, limits.BATCH_BYTES), limits.MAX_OBJECT_CHARACTERS - held)
        more = self._stream.read(wanted)
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _invalid(self, cause: str, line: int) -> UserError:
        return UserError(
            f"{self._name} is not valid JSON on line {line:,} ({cause}). Mend it, or export it "
            "again."
        )


class _Unwrapper:
    def __init__(self, spool: Spool, mapping: Mapping[str, str]) -> None:
        self._spool = spool
        mapped = {key(mapping["text"])} if "text" in mapping else set()
        self._surely_text = mapped or set(TEXT_NAMES)
        self._maybe_text = mapped or set(FIELD_NAMES["text"])

    def reviews(self, values: Values, whole: bool) -> Iterator[tuple[int, Record]]:
        """The reviews in each line's value. `whole` says that the values are whole documents."""
        for line, value in values:
            for review in self._unwrapped(value, whole) if isinstance(value, dict) else [value]:
                if isinstance(review, dict):
                    yield line, review
                elif isinstance(review, str):
                    yield line, {"text": review}
                else:
                    self._spool.reject(line, "not a JSON object", json.dumps(review))

    def _unwrapped(self, record: Record, whole: bool) -> list[Any]:
        if _has_text(record, self._surely_text):
            return [record]
        if whole and (rows := self._table_rows(record)):
            return rows
        lists = dict(_lists(record))
        # Among many records, a list under another name is a review's own, such as its replies.
        found = [path for path in lists if cached_key(path[-1]) in LIST_NAMES]
        if whole:
            found += [path for path in lists if path not in found and self._has_texts(lists[path])]
            found = found or [path for path, items in lists.items() if _has_objects(items)]
        elif _has_text(record, REVIEW_KEYS):
            found = []
        found = [path for path in found if lists[path]] or found[:1]
        if len(found) > 1:
            names = " and ".join(repr(".".join(path)) for path in found[:2])
            raise UserError(
                f"{self._spool.name} has several lists that could be the reviews, such as {names}. "
                "Give it one list, with each review's item beside its text."
            )
        return self._with_item(record, lists[found[0]]) if found else [record]

    def _table_rows(self, document: Record) -> list[Record]:
        """The rows of a table saved by column, by row label or split, as pandas saves them."""
        names, rows = document.get("columns"), document.get("data")
        if isinstance(names, list) and isinstance(rows, list) and _are_alike([names, *rows]):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        parts = list(document.values())
        if any(self._is_text_column(*part) for part in document.items()) and _are_alike(parts):
            labels = parts[0] if isinstance(parts[0], dict) else range(len(parts[0]))
            return [{name: cells[label] for name, cells in document.items()} for label in labels]
        are_rows = all(isinstance(part, dict) and self._has_texts([part]) for part in parts)
        return parts if are_rows else []

    def _is_text_column(self, name: str, column: Any) -> bool:
        if cached_key(name) not in self._maybe_text or not isinstance(column, list | dict):
            return False
        cells = column.values() if isinstance(column, dict) else column
        # {"review": {"text": ...}} is one review, not a column.
        is_review = isinstance(column, dict) and self._has_texts([column])
        return not is_review and all(isinstance(cell, str | None) for cell in cells)

    def _has_texts(self, items: list[Any]) -> bool:
        return any(isinstance(item, dict) and _has_text(item, self._maybe_text) for item in items)

    def _with_item(self, wrapper: Record, items: list[Any]) -> list[Any]:
        about = {
            ITEM_COLUMNS[cached_key(name)]: value
            for name, value in wrapper.items()
            if cached_key(name) in ITEM_COLUMNS and isinstance(value, str | int)
        }
        records = [{"text": item} if isinstance(item, str) else item for item in items]
        return [
            about | review if isinstance(review, dict) else review
            for record in records
            for review in (self._unwrapped(record, False) if isinstance(record, dict) else [record])
        ]


def _has_text(record: Record, keys: set[str]) -> bool:
    return any(cached_key(n) in keys and not isinstance(v, list | dict) for n, v in record.items())


def _are_alike(parts: list[Any]) -> bool:
    """Whether all are lists of one length, or all objects with the same keys."""
    if all(isinstance(part, list) for part in parts):
        return len({len(part) for part in parts}) == 1
    return all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts)


def _has_objects(items: list[Any]) -> bool:
    return any(isinstance(item, dict) for item in items)


def _lists(record: Record, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each list that no other list holds, with the keys that lead to it."""
    for name, value in record.items():
        if isinstance(value, list):
            yield (*path, name), value
        elif isinstance(value, dict) and len(path) < limits.MAX_DEPTH:
            yield from _lists(value, (*path, name))
