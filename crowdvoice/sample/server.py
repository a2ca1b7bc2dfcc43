"""Serves the sample on loopback: pages shaped like Skytrax's and Amazon's, and a karaoke API."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from threading import Thread
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined

Row = dict[str, Any]
Query = Mapping[str, str]

SHUTDOWN_POLL_SECONDS = 0.02
REVIEWS_PER_PAGE = 10
REVIEWS_ON_PRODUCT_PAGE = 8
API_ROWS_PER_PAGE = 5
# Not strftime's, which follow the locale.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip


class Document(NamedTuple):
    media_type: str
    text: str


@dataclass(frozen=True)
class Slice:
    """One numbered page of a list."""

    all_rows: list[Row]
    number: int
    size: int

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def rows(self) -> list[Row]:
        return self.all_rows[self.start : self.start + self.size]

    @property
    def has_more(self) -> bool:
        return self.start + self.size < len(self.all_rows)


@dataclass
class SampleSite:
    """Each list holds the rows of the .jsonl file of its name."""

    airlines: list[Row]
    books: list[Row]
    works: list[Row]
    comments: list[Row]

    @classmethod
    def bundled(cls) -> Self:
        return cls(_read("airlines"), _read("books"), _read("works"), _read("comments"))

    def get(self, target: str) -> Document | None:
        """The document at a path and query, if there is one."""
        routes: dict[str, Callable[..., Document | None]] = {
            r"/robots\.txt": lambda _: Document("text/plain", "User-agent: *\nAllow: /\n"),
            r"/review-pages/a-z-airline-reviews/?": self._airline_index,
            r"/airline-reviews/([\w-]+)(?:/page/(\d+))?/?": self._airline_reviews,
            r"/dp/(\w+)/?": self._product,
            r"/product-reviews/(\w+)/?": self._product_reviews,
            r"/api/works/?": self._work_list,
            r"/api/works/([\w-]+)/comments/?": self._comment_list,
        }
        parts = urlsplit(target)
        for pattern, respond in routes.items():
            if found := re.fullmatch(pattern, parts.path):
                return respond(dict(parse_qsl(parts.query)), *found.groups())
        return None

    def _airline_index(self, query: Query) -> Document:
        names = {row["item_id"]: row["item_name"] for row in self.airlines}
        return _html("airline_index.html", names=names)

    def _airline_reviews(self, query: Query, slug: str, number: str | None) -> Document | None:
        page = _slice(_newest_first(self.airlines, slug), number, REVIEWS_PER_PAGE)
        return _html("airline_reviews.html", page=page) if page.rows else None

    def _product(self, query: Query, asin: str) -> Document | None:
        page = Slice(_newest_first(self.books, asin), 1, REVIEWS_ON_PRODUCT_PAGE)
        return _html("product.html", page=page) if page.rows else None

    def _product_reviews(self, query: Query, asin: str) -> Document | None:
        page = _slice(_newest_first(self.books, asin), query.get("pageNumber"), REVIEWS_PER_PAGE)
        return _html("product_reviews.html", page=page) if page.rows else None

    def _work_list(self, query: Query) -> Document:
        page = _slice(self.works, query.get("page"), API_ROWS_PER_PAGE)
        works = [
            {
                "id": row["item_id"],
                "singer": {"name": row["singer"]},
                "song": {"title": row["song"]},
                "grade": row["grade"],
            }
            for row in page.rows
        ]
        return _json({"works": works, "more": page.has_more})

    def _comment_list(self, query: Query, work_id: str) -> Document | None:
        if all(work["item_id"] != work_id for work in self.works):
            return None
        rows = _newest_first(self.comments, work_id)
        positions = {row["id"]: position for position, row in enumerate(rows, 1)}
        page = Slice(rows[positions.get(query.get("after"), 0) :], 1, API_ROWS_PER_PAGE)
        comments = [
            {
                "id": row["id"],
                "user": {"name": row["author"]},
                "text": row["text"],
                "created_at": f"{row['date']}T00:00:00Z",
                "likes": row["likes"],
            }
            for row in page.rows
        ]
        cursor = comments[-1]["id"] if page.has_more else None
        return _json({"comments": comments, "next_cursor": cursor})


def _read(name: str) -> list[Row]:
    lines = files("crowdvoice.sample").joinpath(f"{name}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def _newest_first(rows: list[Row], item_id: str) -> list[Row]:
    of_item = [row for row in rows if row["item_id"] == item_id]
    return sorted(of_item, key=lambda row: (row["date"], row["id"]), reverse=True)


def _slice(rows: list[Row], number: str | None, size: int) -> Slice:
    return Slice(rows, int(number) if number and number.isdecimal() else 1, size)


def _spell_date(iso_date: str) -> str:
    day = date.fromisoformat(iso_date)
    return f"{MONTHS[day.month - 1]} {day.day}, {day.year}"


_TEMPLATES = Environment(
    loader=PackageLoader("crowdvoice.sample"), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.filters["spell_date"] = _spell_date


def _html(template: str, **values: object) -> Document:
    return Document("text/html", _TEMPLATES.get_template(template).render(values))


def _json(content: Row) -> Document:
    return Document("application/json", json.dumps(content, ensure_ascii=False))


class SiteHandler(BaseHTTPRequestHandler):
    def __init__(self, site: SampleSite, *args: Any) -> None:
        self.site = site
        super().__init__(*args)

    def do_GET(self) -> None:
        document = self.site.get(self.path)
        if document is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        body = document.text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{document.media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The crawl reports for itself."""


def serve_sample() -> AbstractContextManager[str]:
    """Serve the sample on a free port, and yield its origin."""
    return serve(partial(SiteHandler, SampleSite.bundled()))


@contextmanager
def serve(handler: Callable[..., BaseHTTPRequestHandler]) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[SHUTDOWN_POLL_SECONDS], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
