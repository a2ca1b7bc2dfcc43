"""Finds the reviews in JSON that wraps them: an API's response, or a product with its reviews."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from crowdvoice.core.errors import UserError
from crowdvoice.readers import limits
from crowdvoice.readers.columns.headers import FIELD_NAMES, TEXT_NAMES, key
from crowdvoice.readers.spool import Spool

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


class Unwrapper:
    def __init__(self, spool: Spool, mapping: Mapping[str, str]) -> None:
        self._spool = spool
        mapped = {key(mapping["text"])} if "text" in mapping else set()
        self._surely_text = mapped or set(TEXT_NAMES)
        self._maybe_text = mapped or set(FIELD_NAMES["text"])

    def reviews(
        self, values: Iterable[tuple[int, Any]], whole: bool
    ) -> Iterator[tuple[int, Record]]:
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
