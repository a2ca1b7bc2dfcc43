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
    """The domain of every row."""
    item: str | None = None
    """The item that every row is about."""
    map: dict[str, str | list[str]] = Field({})
    """The column to take each field from, such as {text: Body, rating: Stars}."""
    rating_max: float | None = None
    """The top of the rating scale."""
    encoding: str | None = None
    """The files' encoding, if it is guessed wrong."""
    date_order: str | None = None
    """day or month: which of them comes first in 01/02/2024."""
    keep: list[str] = Field([])
    """Columns to keep in `extra`, although they look like personal data."""
    quiet_days: float | None = Field(None, gt=0)
    """Replaces checks.max_quiet_days for this entry."""

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        self.read_options()
        return self

    def read_options(self) -> ReadOptions:
        flags = self.domain, self.item, self.map, self.rating_max, self.encoding, self.date_order
        return ReadOptions(*flags, self.keep)


class Inbox(Feed):
    """A folder whose new files each run imports."""

    folder: Address
    """Its path, which may be relative to the workspace, or an address such as s3://exports/shop."""
    settle_seconds: float = Field(60.0, ge=0)
    """A file that changed fewer seconds ago than this may be half written, so it waits."""


class Database(Feed):
    """A query whose new rows each run imports."""

    url: Address
    """The database's SQLAlchemy URL. ${NAME} stands for an environment variable."""
    query: str = Field(min_length=1)
    """The SQL that gives the reviews."""
    cursor: str = Field(min_length=1)
    """A column of the query whose value is highest in the latest rows."""

    @property
    def name(self) -> str:
        return shown(self.url)


class Destination(Section):
    """A database or a folder that gets the tables after each publish."""

    url: Address
    """A database's SQLAlchemy URL, a folder, or an address such as s3://insights/shop."""
