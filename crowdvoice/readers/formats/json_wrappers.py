"""Finds the reviews inside a JSON value: an API's response, a product's reviews, a thread."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from crowdvoice.core.errors import UserError
from crowdvoice.readers import limits
from crowdvoice.readers.columns.headers import FIELD_NAMES, TEXT_NAMES, key
from crowdvoice.readers.columns.meanings import Meaning, says, says_only
from crowdvoice.readers.columns.profiles import is_sentence
from crowdvoice.readers.columns.text_columns import map_flag
from crowdvoice.readers.spool import Spool

# A value, and the line that it starts on.
Values = Iterator[tuple[int, Any]]
Record = dict[str, Any]
Path = tuple[str, ...]

# The keys of a wrapper that tell its reviews' item, and the columns that they become.
ITEM_COLUMNS = {
    **{name: field for field in ("item_id", "item_name", "domain") for name in FIELD_NAMES[field]},
    **{"id": "item_id", "name": "item_name", "title": "item_name"},
}
LIST_NAMES = {"reviews", "comments", "评论", "评价"}
REPLY_LISTS = {"replies", "children", "childcomments", "subcomments", "回复"}
# A record with one of these is a review, even if its text is missing.
REVIEW_KEYS = {"message", "feedback", "reviewid", "reviewer", "reviewerid", "user", "userid"}
# So many of a list's first records show what it holds.
TELLING_RECORDS = 20
cached_key = lru_cache(maxsize=10 * limits.MAX_COLUMNS)(key)


class Unwrapper:
    """`texts` are the columns that the user named for the text."""

    def __init__(self, spool: Spool, texts: Sequence[str]) -> None:
        self._spool = spool
        self._mapped = {key(text) for text in texts}
        self._surely_text = self._mapped or set(TEXT_NAMES)
        self._maybe_text = self._mapped or set(FIELD_NAMES["text"])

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

    def _unwrapped(self, record: Record, whole: bool, is_review: bool = False) -> list[Any]:
        has_text = _has_key(record, self._surely_text)
        if whole and not has_text and (rows := self._table_rows(record)):
            return rows
        lists = dict(_lists(record))
        if not lists:
            return [record]
        named = [
            path for path in lists if cached_key(path[-1]) in LIST_NAMES and not _are_replies(path)
        ]
        if has_text or (not whole and not named and self._text_path(record)):
            return [record] if is_review else self._with_replies(record, lists)
        if not whole and _has_key(record, REVIEW_KEYS):
            return [record]
        found = [path for path in named if lists[path]] or self._lists_of_reviews(lists, whole)
        if len(found) > 1:
            return self._together(record, {path: lists[path] for path in found})
        for path in (*found, *named):
            return self._with_item(record, lists[path], path)
        return [record]

    def _lists_of_reviews(self, lists: dict[Path, list[Any]], whole: bool) -> list[Path]:
        """Among many records, a list under another name may be a review's own, such as its tags."""
        heads = {
            path: [x for x in own[:TELLING_RECORDS] if isinstance(x, dict)]
            for path, own in lists.items()
        }
        tests = (
            self._text_path,
            lambda x: any(cached_key(path[-1]) in LIST_NAMES for path, _ in _lists(x)),
            lambda x: _has_key(x, self._maybe_text),
            lambda x: any(is_sentence(text) for _, text in _texts(x) if text),
            bool,
        )
        for holds in tests if whole else ():
            if found := [path for path, records in heads.items() if any(map(holds, records))]:
                return found
        # A forum's export may wrap each page of a thread.
        return [
            x
            for x, own in heads.items()
            if cached_key(x[-1]) == "children" and any(map(self._text_path, own))
        ]

    def _together(self, wrapper: Record, lists: dict[Path, list[Any]]) -> list[Any]:
        """Lists of one kind of record, such as a list for each product or each page."""
        paths = {path: self._first_text_path(items) for path, items in lists.items()}
        if len(set(paths.values())) > 1:
            names = " and ".join(repr(".".join(path)) for path in lists)
            flags = " or ".join(map_flag("text", ".".join(x)) for x in paths.values() if x)
            raise UserError(
                f"{self._spool.name} has several lists that could be the reviews: {names}. "
                + (f"Choose by their text: add {flags}" if flags else "Give it one list.")
            )
        return [
            {"list": ".".join(path)} | review if isinstance(review, dict) else review
            for path, items in lists.items()
            for review in self._with_item(wrapper, items, path)
        ]

    def _with_replies(self, record: Record, lists: dict[Path, list[Any]]) -> list[Any]:
        """A comment's replies are comments too. What answers a review is the seller's."""
        threads = [path for path in lists if _are_replies(path)]
        if not threads or any(
            says_only(x, Meaning.RATING) or "review" in x.lower() for x in record
        ):
            return [record]
        own = self._text_path(record) or ()
        rows: list[Any] = []
        for path in threads:
            replies = [x for x in lists[path] if isinstance(x, dict) and self._reply_path(x)]
            if len(replies) == len(lists[path]) or cached_key(path[-1]) == "children":
                record = _without(record, path)
                rows += (row for reply in replies for row in self._unwrapped(reply, False))
        return [record, *(self._shaped_like(record, own, row) for row in rows)]

    def _shaped_like(self, parent: Record, own: Path, reply: Record) -> Record:
        """With its text where the parent has its own, as under YouTube's `topLevelComment`."""
        depth = len(own) - len(self._reply_path(reply) or own)
        shaped = reply
        for at in reversed(range(max(depth, 0))):
            around = parent
            for name in own[:at]:
                around = around[name]
            ids = {
                name: reply[name] for name in around if cached_key(name) == "id" and name in reply
            }
            shaped = _about_the_item(around) | ids | {own[at]: shaped}
        return _about_the_item(parent) | shaped | {"is_reply": True}

    def _reply_path(self, reply: Record) -> Path | None:
        return next(
            (path for path, _ in _texts(reply) if _is_text_path(path)), None
        ) or self._text_path(reply)

    def _text_path(self, record: Record) -> Path | None:
        """The keys that lead to its own text, through objects alone."""
        for path, _ in _texts(record):
            if cached_key(".".join(path)) in self._mapped if self._mapped else _is_text_path(path):
                return path
        return None

    def _first_text_path(self, items: list[Any]) -> Path | None:
        records = [x for x in items[:TELLING_RECORDS] if isinstance(x, dict)]
        loose = ((name,) for x in records for name in x if cached_key(name) in self._maybe_text)
        return next(filter(None, map(self._text_path, records)), None) or next(loose, None)

    def _table_rows(self, document: Record) -> list[Record]:
        """The rows of a table saved by column, by row label or split, as pandas saves them."""
        names, rows = document.get("columns"), document.get("data")
        if isinstance(names, list) and isinstance(rows, list) and _are_alike([names, *rows]):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        parts = list(document.values())
        if any(self._is_text_column(*part) for part in document.items()) and _are_alike(parts):
            labels = parts[0] if isinstance(parts[0], dict) else range(len(parts[0]))
            return [{name: cells[label] for name, cells in document.items()} for label in labels]
        are_rows = all(
            isinstance(part, dict) and _has_key(part, self._maybe_text) for part in parts
        )
        return parts if are_rows else []

    def _is_text_column(self, name: str, column: Any) -> bool:
        if not isinstance(column, list | dict):
            return False
        if cached_key(name) not in self._maybe_text and not _is_text_path((name,)):
            return False
        cells = column.values() if isinstance(column, dict) else column
        # {"review": {"text": ...}} is one review, not a column.
        is_review = isinstance(column, dict) and _has_key(column, self._maybe_text)
        return not is_review and all(isinstance(cell, str | None) for cell in cells)

    def _with_item(self, wrapper: Record, items: list[Any], path: Path) -> list[Any]:
        are_reviews = "review" in path[-1].lower()
        about = {
            ITEM_COLUMNS[cached_key(name)]: value
            for name, value in wrapper.items()
            if cached_key(name) in ITEM_COLUMNS and isinstance(value, str | int)
        }
        records = [{"text": item} if isinstance(item, str) else item for item in items]
        return [
            about | review if isinstance(review, dict) else review
            for record in records
            for review in (
                self._unwrapped(record, False, are_reviews)
                if isinstance(record, dict)
                else [record]
            )
        ]


@lru_cache(maxsize=10 * limits.MAX_COLUMNS)
def _is_text_path(path: Path) -> bool:
    name = ".".join(path)
    is_sure = says(name, Meaning.TEXT) or cached_key(path[-1]) in TEXT_NAMES
    return is_sure and says_only(name, Meaning.TEXT | Meaning.REVIEW)


def _are_replies(path: Path) -> bool:
    return not REPLY_LISTS.isdisjoint(map(cached_key, path))


def _about_the_item(record: Record) -> Record:
    wanted, beside = Meaning.ITEM, Meaning.ID | Meaning.NAME | Meaning.TITLE
    return {name: x for name, x in record.items() if says_only(name, wanted, beside)}


def _without(record: Record, path: Path) -> Record:
    rest = {name: value for name, value in record.items() if name != path[0]}
    return rest | {path[0]: _without(record[path[0]], path[1:])} if path[1:] else rest


def _has_key(record: Record, keys: set[str]) -> bool:
    return any(cached_key(n) in keys and not isinstance(v, list | dict) for n, v in record.items())


def _are_alike(parts: list[Any]) -> bool:
    """Whether all are lists of one length, or all objects with the same keys."""
    if all(isinstance(part, list) for part in parts):
        return len({len(part) for part in parts}) == 1
    return all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts)


def _lists(record: Record) -> Iterator[tuple[Path, Any]]:
    return _leaves(record, list)


def _texts(record: Record) -> Iterator[tuple[Path, Any]]:
    return _leaves(record, str)


def _leaves(record: Record, kind: type, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each value of that kind that no list holds, with the keys that lead to it."""
    for name, value in record.items():
        if isinstance(value, kind):
            yield (*path, name), value
        elif isinstance(value, dict) and len(path) < limits.MAX_DEPTH:
            yield from _leaves(value, kind, (*path, name))
