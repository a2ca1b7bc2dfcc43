"""Settings that tell the karaoke spider where a JSON API keeps its works and comments."""

import re
from typing import Annotated, Any, Literal, Self

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, Field, model_validator

from crowdvoice.config.section import Section


def _check_path(path: str) -> str:
    try:
        jmespath.compile(path)
    except JMESPathError:
        raise ValueError(
            f"{path!r} is not a JMESPath expression. Write a path such as user.name, and put a "
            "key in double quotes if it holds anything but ASCII letters, digits and _."
        ) from None
    return path


def _check_pattern(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except re.error:
        groups = 0
    if groups != 1:
        raise ValueError(f"{pattern!r} must be a regular expression with one group, as in id=(.+).")
    return pattern


FieldPath = Annotated[str, AfterValidator(_check_path)]
Grade = Annotated[int, Field(ge=1, le=3)]
# YAML reads a song called 1989, or a grade 5, as a number.
Name = Annotated[str, Field(coerce_numbers_to_str=True)]


class Paging(Section):
    """How a JSON list goes on to its next page."""

    style: Literal["offset", "page", "cursor"]
    """offset counts rows, page counts pages, and cursor repeats a value from the response."""
    parameter: str = Field(min_length=1)
    """The query parameter that carries the offset, page number or cursor."""
    first_page: int = Field(1, ge=0)
    """The number of the page that comes when the parameter is left out."""
    cursor: FieldPath | None = None
    """Path to the next page's cursor."""
    more: FieldPath | None = None
    """Path to a value that is false on the last page. Without it, an empty page is the end."""
    total: FieldPath | None = None
    """Path to the number of rows in the whole list."""

    @model_validator(mode="after")
    def _require_cursor(self) -> Self:
        if self.style == "cursor" and self.cursor is None:
            raise ValueError("cursor paging needs `cursor`, the path to the next one. Add it.")
        return self


class JsonList(Section):
    """A list of rows in a JSON response."""

    rows: FieldPath
    """Path to the list. The paths of a row's fields start at the row."""
    id: FieldPath
    """Path to a row's id."""
    query: dict[str, str | int] = Field(default={})
    """Query parameters to send unless the URL sets them, such as the page size."""
    paging: Paging | None = None
    """Leave out if one response holds the whole list."""


class WorkList(JsonList):
    """A list of recordings."""

    comments_url: str = Field(pattern=r"\{id\}")
    """The address of a work's comments, whole or relative, with {id} for the work's id."""
    singer: FieldPath | None = None
    """Path to the singer's name."""
    song: FieldPath | None = None
    """Path to the song's title."""
    grade: FieldPath | None = None
    """Path to the work's grade."""
    grades: dict[Name, Grade] = Field(default={"1": 1, "2": 2, "3": 3})
    """The site's grades, each with ours: 1 is the lowest, 3 the highest."""


class CommentList(JsonList):
    """The comments on one recording."""

    text: FieldPath
    """Path to the comment's text."""
    author: FieldPath | None = None
    """Path to the author's id or name. Only a salted hash of it is stored."""
    time: FieldPath | None = None
    """Path to the time: ISO 8601, or Unix seconds or milliseconds."""
    likes: FieldPath | None = None
    """Path to the number of likes."""
    pinned: FieldPath | None = None
    """Path to further comments that stand outside the paging."""
    newest_first: bool = False
    """Whether the newest come first. Only then can a crawl stop once it has caught up."""


class KaraokeApi(Section):
    """Where a JSON API keeps its works and comments. Paths are JMESPath expressions."""

    comments: CommentList
    """A work's comments."""
    works: WorkList | None = None
    """Set if the source's URLs list works. Otherwise each URL is one work's comments."""
    work_id_pattern: Annotated[str, AfterValidator(_check_pattern)] | None = None
    """A regular expression whose group finds the work's id in such a URL."""
    error: FieldPath | None = None
    """Path to a value that is set only when the API refuses a request."""


class Work(Section):
    """What is known of a recording whose comments are read directly."""

    singer: Name | None = None
    """The singer's name."""
    song: Name | None = None
    """The song's title."""
    grade: Grade | None = None
    """1 (lowest) to 3."""


PRESETS: dict[str, dict[str, Any]] = {
    "sample": {
        "works": {
            "rows": "works",
            "id": "id",
            "comments_url": "/api/works/{id}/comments",
            "singer": "singer.name",
            "song": "song.title",
            "grade": "grade",
            "paging": {"style": "page", "parameter": "page", "more": "more"},
        },
        "comments": {
            "rows": "comments",
            "id": "id",
            "text": "text",
            "author": "user.name",
            "time": "created_at",
            "likes": "likes",
            "newest_first": True,
            "paging": {"style": "cursor", "parameter": "after", "cursor": "next_cursor"},
        },
    },
    "netease": {
        "work_id_pattern": r"(?:R_SO_4_|[?&]id=)(\d+)",
        "error": "code && to_number(code) != `200` && {code: code, message: message || msg}",
        "comments": {
            "rows": "comments",
            "pinned": "[topComments, hotComments][]",
            "id": "commentId",
            "text": "content",
            "author": "user.userId",
            "time": "time",
            "likes": "likedCount",
            "newest_first": True,
            "query": {"limit": 100},
            "paging": {"style": "offset", "parameter": "offset", "more": "more", "total": "total"},
        },
    },
}


def deep_merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_nest = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = deep_merge(base[key], value) if both_nest else value
    return merged
