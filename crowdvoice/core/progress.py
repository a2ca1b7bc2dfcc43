"""Progress of long work: a bar on a terminal, a plain line now and then in a log."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from operator import length_hint
from typing import TypeVar

import rich.console
import rich.progress

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES, SECONDS_BETWEEN_ESTIMATES = 10, 30
# Work that is done sooner than this says nothing of how far its step has come.
TELLING_SECONDS = 2
T = TypeVar("T")


class Steps:
    """One display for a whole job. `weights` are its steps' usual shares of the time."""

    def __init__(self, bar: rich.progress.Progress, weights: Mapping[str, float]) -> None:
        self._bar, self._weights = bar, weights
        self._task = bar.add_task("", total=None)
        self._step, self._before, self._share = "", 0.0, 0.0
        # For each loop under way, the outermost first: its pieces done, and their total.
        self._loops: list[list[int]] = []
        self._started = self._last_line = self._loop_started = time.monotonic()

    def begin(self, step: str) -> None:
        self._before += self._weights.get(self._step, 0)
        self._step, self._share = step, 0.0
        self._loops.clear()
        self._show()

    def track(self, work: Iterable[T], total: int) -> Iterator[T]:
        if not self._loops:
            self._loop_started = time.monotonic()
        self._loops.append(own := [0, max(total, 1)])
        try:
            for own[0], piece in enumerate(work):
                self._advance()
                yield piece
        finally:
            self._loops = [each for each in self._loops if each is not own]

    def _advance(self) -> None:
        if time.monotonic() - self._loop_started >= TELLING_SECONDS:
            share = 0.0
            for done, total in reversed(self._loops):
                share = min((done + share) / total, 1)
            self._share = max(self._share, share)
        self._show()

    def _show(self) -> None:
        now, total = time.monotonic(), sum(self._weights.values())
        done = (self._before + self._share * self._weights.get(self._step, 0)) / total
        seconds = (now - self._started) * (1 - done) / done if done else None
        left = "" if seconds is None or now - self._started < TELLING_SECONDS else _left(seconds)
        self._bar.update(self._task, description=self._step, total=1, completed=done, left=left)
        if self._bar.disable and now - self._last_line >= SECONDS_BETWEEN_ESTIMATES:
            log.info("%s: %.0f%% of all is done%s", self._step, 100 * done, left and f", {left}")
            self._last_line = now


_steps: ContextVar[Steps | None] = ContextVar("steps", default=None)


@contextmanager
def in_steps(weights: Mapping[str, float]) -> Iterator[Steps]:
    """Within it, `track` moves this one display and shows none of its own."""
    bar = rich.progress.Progress(
        rich.progress.SpinnerColumn(),
        "{task.description}",
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        "{task.fields[left]}",
        console=rich.console.Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )
    steps = Steps(bar, weights)
    steps.begin("")
    token = _steps.set(steps)
    try:
        with bar:
            yield steps
    finally:
        _steps.reset(token)


def track(work: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Give `total` where `work` has no length."""
    total = length_hint(work) if total is None else total
    if steps := _steps.get():
        yield from steps.track(work, total)
    elif sys.stderr.isatty():
        console = rich.console.Console(stderr=True)
        yield from rich.progress.track(work, label, total, console=console, transient=True)
    else:
        last_line = time.monotonic()
        for done, piece in enumerate(work):
            if time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
                log.info("%s: %d of %d", label, done, total)
                last_line = time.monotonic()
            yield piece


def _left(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(10 * round(seconds / 10), 5)} seconds left"
    return f"about {seconds / 60:.0f} minutes left"
