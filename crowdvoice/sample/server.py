"""Serves the bundled sample on loopback for as long as a crawl needs it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

from crowdvoice.sample.site import SampleSite

SHUTDOWN_POLL_SECONDS = 0.02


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
