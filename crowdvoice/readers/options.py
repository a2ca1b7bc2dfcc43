"""What a user may say about a file, to settle what the file leaves open."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.readers.columns.headers import FIELD_NAMES

DATE_ORDERS = ("day", "month")


class MissingColumnError(UserError):
    """`--map` gives `field_name` a column that the file does not have."""

    def __init__(self, message: str, field_name: str = "") -> None:
        super().__init__(message)
        self.field_name = field_name


@dataclass(frozen=True)
class Habit:
    """How earlier rows with the same header were read. A few new ones may not show as much."""

    texts: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    rating_max: float | None = None


@dataclass(frozen=True)
class ReadOptions:
    """The reading flags. `mapping` goes from field to column; an empty column means none.

    `keep` names the columns that go into `extra` even if they look personal. `habits` are by
    the hash of a header.
    """

    domain: str | None = None
    item: str | None = None
    mapping: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    rating_max: float | None = None
    encoding: str | None = None
    date_order: str | None = None
    keep: Sequence[str] = ()
    # Not in the repr, by which an inbox tells that its settings changed.
    habits: Mapping[str, Habit] = field(default_factory=dict, repr=False)

    @property
    def texts(self) -> list[str]:
        given = self.mapping.get("text", ())
        return [given] if isinstance(given, str) else list(given)

    def mapped_columns(self) -> list[str]:
        others = (str(column) for name, column in self.mapping.items() if name != "text")
        return [*self.texts, *filter(None, others)]

    def __post_init__(self) -> None:
        for name in self.mapping:
            if name not in FIELD_NAMES:
                raise UserError(
                    f"--map takes FIELD=COLUMN, and {name!r} is not a field. "
                    + suggest(name, FIELD_NAMES)
                )
            if name != "text" and not isinstance(self.mapping[name], str):
                raise UserError(f"--map gives {name} several columns. Only text can have them.")
        if "text" in self.mapping and not all(self.texts or [""]):
            raise UserError("--map text= names no column, and reviews need their text. Name one.")
        if self.rating_max is not None and not 0 < self.rating_max < math.inf:
            raise UserError(f"--rating-max is {self.rating_max:g}. Give a number above 0.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise UserError(f"--date-order is {self.date_order!r}. Give day or month.")
        for flag, value in (("--domain", self.domain), ("--item", self.item)):
            if value is not None and not value.strip():
                raise UserError(f"{flag} is empty. Give it a name, or leave it out.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise UserError(
                f"--encoding {self.encoding} is not a known encoding. "
                "Common ones are cp1252, gb18030 and utf-16."
            ) from None
