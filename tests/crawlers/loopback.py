"""A scripted site on loopback, and a look into the store."""

from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

from crowdvoice.config.sources import Source
from crowdvoice.core.parquet import read_parquet
from crowdvoice.sample.server import serve
from crowdvoice.store.journal import Store

NO_WAITS = {"delay_seconds": 0, "backoff_seconds": 0}


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)

    def __call__(self, handler):
        body = self.body.encode() if isinstance(self.body, str) else self.body
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
        handler.send_response(self.status)
        for name, value in (headers | self.headers).items():
            if value is not None:
                handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body)


def redirect(location):
    return Reply(status=302, headers={"Location": location})


def hang(handler):
    """Returns only when the client has gone."""
    with suppress(ConnectionError):
        handler.rfile.read(1)


@dataclass
class FakeSite:
    """`routes` maps a path, with or without its query, to what it answers.

    That is a body, a function of the handler, or a list of those to give in turn.
    """

    routes: dict
    origin: str = ""
    paths: list = field(default_factory=list)
    headers: list = field(default_factory=list)
    posted: list = field(default_factory=list)

    def source(self, spider, path, **settings):
        return Source(spider=spider, urls=[self.origin + path], **NO_WAITS | settings)


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, site, *args):
        self.site = site
        super().__init__(*args)

    def do_GET(self):
        site = self.site
        site.paths.append(self.path)
        site.headers.append(self.headers)
        fallback = site.routes.get(urlsplit(self.path).path, Reply(status=404))
        answer = site.routes.get(self.path, fallback)
        if isinstance(answer, list):
            answer = answer[min(site.paths.count(self.path), len(answer)) - 1]
        with suppress(ConnectionError):
            (Reply(answer) if isinstance(answer, str) else answer)(self)

    def do_POST(self):
        self.site.posted.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.do_GET()

    def do_CONNECT(self):
        """So that a site which stands in for a proxy also sees websockets."""
        self.site.paths.append(self.path)
        self.send_error(502)

    def log_message(self, *args):
        pass


@contextmanager
def fake_site(routes):
    site = FakeSite(routes)
    with serve(partial(_Handler, site)) as site.origin:
        yield site


def stored_rows(workspace):
    parts = Store(workspace).parts().values()
    return [row for path in parts for row in read_parquet(path).to_pylist()]


def stored_ids(workspace):
    return Counter(row["review_id"] for row in stored_rows(workspace))


def once_each(numbers):
    return Counter(map(str, numbers))
