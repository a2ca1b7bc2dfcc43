"""The sections of params.yaml that say where reviews come from, and where the tables go."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from crowdvoice.config.section import Section
from crowdvoice.core.addresses import refuse_written_secrets, shown
from crowdvoice.readers.options import ReadOptions

Address = Annotated[str, Field(min_length=1), AfterValidator(refuse_written_secrets)]


class Feed(Section):
    """What the reading flags say of a file, for rows that keep coming."""

    domain: str | None = None
    item: str | None = None
    map: dict[str, str | list[str]] = Field({})
    rating_max: float | None = None
    encoding: str | None = None
    date_order: str | None = None
    keep: list[str] = Field([])
    """Columns to keep in `extra`, though they look personal."""
    quiet_days: float | None = Field(None, gt=0)
    """In place of checks.max_quiet_days."""

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        self.read_options()
        return self

    def read_options(self) -> ReadOptions:
        flags = self.domain, self.item, self.map, self.rating_max, self.encoding, self.date_order
        return ReadOptions(*flags, self.keep)


class Inbox(Feed):
    """A folder whose new and changed files every run imports."""

    folder: Address
    settle_seconds: float = Field(60.0, ge=0)
    """A file that changed less long ago may be half written, and waits."""


class Database(Feed):
    """A query whose new rows every run imports."""

    url: Address
    query: str = Field(min_length=1)
    cursor: str = Field(min_length=1)
    """A column of the query whose value is highest in the latest rows."""

    @property
    def name(self) -> str:
        return shown(self.url)


class Destination(Section):
    """A database or a folder that gets the tables after each publish."""

    url: Address
