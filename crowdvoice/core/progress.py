"""Progress of long work: a bar on a terminal, a plain line now and then in a log."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import TypeVar

import rich.console
import rich.progress

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 10
T = TypeVar("T")


def track(work: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Give `total` where `work` has no length."""
    total = length_hint(work) if total is None else total
    if sys.stderr.isatty():
        console = rich.console.Console(stderr=True)
        yield from rich.progress.track(work, label, total, console=console, transient=True)
        return
    last_line = time.monotonic()
    for done, piece in enumerate(work):
        if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            log.info("%s: %d of %d", label, done, total)
            last_line = time.monotonic()
        yield piece
