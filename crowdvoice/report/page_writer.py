"""Fills the templates, and writes the pages."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment

from crowdvoice.report.rendering import Record, make_environment
from crowdvoice.report.wording import Wording

# Like `map`, but in other processes.
Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


class Page(NamedTuple):
    """Its `path` is within the report's folder."""

    template: str
    path: str
    values: Record


@dataclass(frozen=True)
class PageWriter:
    """Until it has written, it is plain data that can go to another process."""

    folder: Path
    language: str
    for_every_page: Record

    def __call__(self, pages: Iterable[Page]) -> None:
        for template, path, values in pages:
            root = "../" * path.count("/")
            text = self._environment.get_template(template).render(values, root=root)
            (self.folder / path).write_text(text, encoding="utf-8")

    @cached_property
    def _environment(self) -> Environment:
        environment = make_environment(Wording(self.language))
        environment.globals |= self.for_every_page
        return environment
