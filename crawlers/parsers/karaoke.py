"""Karaoke works and comments, from any JSON API that a source's settings describe."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, urljoin

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import Field, TypeAdapter, ValidationError
from w3lib.url import add_or_replace_parameter, url_query_cleaner, url_query_parameter

from crowdvoice.config.karaoke_api import CommentList, JsonList, KaraokeApi, Paging, Work, WorkList
from crowdvoice.crawlers.endings import CrawlError, Ending, UnknownLayoutError
from crowdvoice.crawlers.parsers.page import Item, Listing, Page, Review
from crowdvoice.crawlers.urls import site_path

SOURCE = DOMAIN = "karaoke"
# What APIs send for a cursor when nothing follows.
NO_CURSOR = {None, "", "0", "-1", "false"}
# Fewer comments than this may all be stickers or deleted, and say nothing against a path.
TELLING_ROWS = 3

T = TypeVar("T")
TIME = TypeAdapter(datetime)
FLAG = TypeAdapter(bool)
COUNT: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(gt=-(2**63), lt=2**63)])


def first_listing(url: str, api: KaraokeApi, work: Work | None) -> Listing:
    """The list of works at `url`, or the comments there with the work that they are on."""
    if api.works:
        return Listing(_with_query(url, api.works))
    item = _item(_work_id(url, api), work or Work())
    return Listing(_with_query(url, api.comments), item)


def parse_page(body: str, url: str, api: KaraokeApi, work: Item | None) -> Page:
    """Read a page of `work`'s comments or, without one, a page of works."""
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        raise UnknownLayoutError("the response is not JSON") from None
    if refusal := _find(api.error, answer):
        said = json.dumps(refusal, ensure_ascii=False)
        raise CrawlError(Ending.HTTP_ERROR, f"the API refused: {_encodable(said):.200}")
    if work:
        return _comments_page(answer, url, api.comments, work)
    assert api.works
    return _works_page(answer, url, api.works, api.comments)


def _works_page(answer: Any, url: str, fields: WorkList, comments: CommentList) -> Page:
    rows = _rows(answer, fields)
    works = [_work(row, fields) for row in rows]
    paths = [fields.comments_url.replace("{id}", quote(work.item_id, safe="")) for work in works]
    listings = [
        Listing(_with_query(urljoin(url, path), comments), work)
        for path, work in zip(paths, works, strict=True)
    ]
    return replace(_paged(answer, url, fields.paging, len(rows)), items=works, listings=listings)


def _comments_page(answer: Any, url: str, fields: CommentList, work: Item) -> Page:
    rows = _rows(answer, fields)
    for path in filter(None, [fields.text, fields.time]):
        if len(rows) >= TELLING_ROWS and all(_find(path, row) is None for row in rows):
            raise UnknownLayoutError(f"no comment has a value at {path!r}")
    pinned = _find(fields.pinned, answer)
    return replace(
        _paged(answer, url, fields.paging, len(rows)),
        reviews=[_comment(row, fields, work) for row in rows],
        pinned=[_comment(row, fields, work) for row in pinned] if isinstance(pinned, list) else [],
        items=[work],
        newest_first=fields.newest_first,
    )


def _rows(answer: Any, fields: JsonList) -> list[Any]:
    rows = _find(fields.rows, answer)
    if not isinstance(rows, list):
        keys = f"; it has {list(answer)[:12]}" if isinstance(answer, dict) else ""
        raise UnknownLayoutError(f"the response has no list at {fields.rows!r}{keys}")
    return rows


def _work(row: Any, fields: WorkList) -> Item:
    grade = _text(fields.grade, row)
    if grade and grade not in fields.grades:
        raise UnknownLayoutError(f"the grade {grade!r} is not in api.works.grades; add it")
    work = Work(
        singer=_text(fields.singer, row),
        song=_text(fields.song, row),
        grade=fields.grades[grade] if grade else None,
    )
    return _item(_id(row, fields), work)


def _item(work_id: str, work: Work) -> Item:
    name = " – ".join(filter(None, [work.song, work.singer])) or None
    return Item(DOMAIN, work_id, name, work.singer, work.song, work.grade)


def _work_id(url: str, api: KaraokeApi) -> str:
    if api.work_id_pattern and (found := re.search(api.work_id_pattern, url)) and found[1]:
        return found[1]
    paging = [api.comments.paging.parameter] if api.comments.paging else []
    return site_path(url_query_cleaner(url, [*paging, *api.comments.query], remove=True))


def _comment(row: Any, fields: CommentList, work: Item) -> Review:
    time = _typed(fields.time, row, TIME, "time")
    # "0001-01-01" stands for no time, and need not fit in UTC.
    time = time if time and 1 < time.year < 9999 else None
    return Review(
        review_id=_id(row, fields),
        source=SOURCE,
        domain=DOMAIN,
        item_id=work.item_id,
        item_name=work.name,
        text=_text(fields.text, row) or "",
        author=_text(fields.author, row),
        grade=work.grade,
        posted_at=time.replace(tzinfo=time.tzinfo or UTC) if time else None,
        helpful_votes=_typed(fields.likes, row, COUNT, "count"),
    )


def _paged(answer: Any, url: str, paging: Paging | None, row_count: int) -> Page:
    """A page that holds only what the response says of the pages after it."""
    if paging is None:
        return Page()
    more = _typed(paging.more, answer, FLAG, "boolean")
    goes_on = bool(row_count) if more is None else more
    position = _next_position(answer, url, paging, row_count) if goes_on else None
    return Page(
        next_url=add_or_replace_parameter(url, paging.parameter, position) if position else None,
        total=_typed(paging.total, answer, COUNT, "count"),
        has_more=bool(more),
    )


def _next_position(answer: Any, url: str, paging: Paging, row_count: int) -> str | None:
    if paging.style == "cursor":
        cursor = _text(paging.cursor, answer)
        return None if cursor in NO_CURSOR else cursor
    if not row_count:
        return None
    current = url_query_parameter(url, paging.parameter) or ""
    if paging.style == "page":
        return str((int(current) if current.isdecimal() else paging.first_page) + 1)
    # By the rows received: an API may send fewer than were asked for.
    return str((int(current) if current.isdecimal() else 0) + row_count)


def _with_query(url: str, fields: JsonList) -> str:
    for name, value in fields.query.items():
        if url_query_parameter(url, name) is None:
            url = add_or_replace_parameter(url, name, str(value))
    return url


def _id(row: Any, fields: JsonList) -> str:
    if row_id := _text(fields.id, row):
        return row_id
    raise UnknownLayoutError(f"a row has no id at {fields.id!r}")


def _find(path: str | None, value: Any) -> Any:
    try:
        return jmespath.search(path, value) if path else None
    except JMESPathError:
        raise UnknownLayoutError(f"the path {path!r} does not fit the response") from None


def _text(path: str | None, row: Any) -> str | None:
    value = _find(path, row)
    if isinstance(value, dict | list):
        raise UnknownLayoutError(f"{path!r} leads to a list or object, not to one value")
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # JSON does not tell 12.0 from 12
    return _encodable(value if isinstance(value, str) else json.dumps(value)).strip() or None


def _typed(path: str | None, row: Any, kind: TypeAdapter[T], name: str) -> T | None:
    value = _find(path, row)
    try:
        return None if value in (None, "") else kind.validate_python(value)
    except ValidationError:
        raise UnknownLayoutError(f"{path!r} should be a {name}, but is {value!r:.60}") from None


def _encodable(text: str) -> str:
    """A site that cuts a comment short can leave half an emoji, which UTF-8 cannot hold."""
    return text.encode(errors="ignore").decode()
