"""The store's record of each file that was imported: what it had, and what could not be read."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
from pydantic import BaseModel

from crowdvoice.core.files import read_parquet, write_parquet
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.messages import counted, listed
from crowdvoice.store.journal import Store, part_stamp

_LINES = pa.map_(pa.string(), pa.list_(pa.int64()))
RECORD_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("file", "origin", "unit", "part")),
        *((name, pa.int64()) for name in ("read", "known", "forgotten")),
        *((name, _LINES) for name in ("rejected", "unread")),
        *((name, pa.list_(pa.string())) for name in ("withheld", "covers")),
    ]
)


class ImportRecord(BaseModel):
    """It holds no text of a review.

    Attributes:
        id: its time of arrival.
        file: the file's name, and `origin` a hash of its path.
        unit: "line", or "row" for a format that has no lines.
        part: the stamp of the part that holds its new rows, if it had any.
        rejected: for each reason, the lines that could not be parsed.
        unread: for "rating" and "date", the lines that were imported without theirs.
        covers: the stamps of the earlier parts whose rows it all repeats.
    """

    id: str = ""
    file: str
    origin: str
    unit: str
    part: str | None = None
    read: int
    known: int
    forgotten: int
    rejected: dict[str, list[int]]
    unread: dict[str, list[int]]
    withheld: list[str]
    covers: list[str]

    @property
    def has_losses(self) -> bool:
        return bool(self.rejected or self.unread)

    @property
    def share_lost(self) -> float:
        """Of the lines, the ratings or the dates, whichever lost most."""
        counts = sum(map(len, self.rejected.values())), *map(len, self.unread.values())
        return max(counts) / max(self.read, 1)

    def replaces(self, earlier: "ImportRecord") -> bool:
        """Whether this is that file again, mended or grown."""
        is_again = self.origin == earlier.origin and self.known > 0
        return is_again or earlier.part in self.covers

    def describe_losses(self) -> str:
        rejected = [
            f"{counted(len(lines), 'row')} left out for {reason} ({self.unit} {listed(lines)})"
            for reason, lines in self.rejected.items()
        ]
        unread = [
            f"{counted(len(lines), field)} not read ({self.unit} {listed(lines)})"
            for field, lines in self.unread.items()
        ]
        return f"{self.file}, of {counted(self.read, 'row')}: {'; '.join(rejected + unread)}"

    def save(self, store: Store) -> None:
        content = self.model_dump(exclude={"id"})
        path = store.new_part("imports", hash_values(content))
        write_parquet(path, pa.Table.from_pylist([content], RECORD_SCHEMA))


def stored_records(store: Store) -> list[ImportRecord]:
    return read_records(store.parts("imports").values())


def read_records(paths: Iterable[Path]) -> list[ImportRecord]:
    return [
        ImportRecord(id=part_stamp(path.stem), **row)
        for path in paths
        for row in read_parquet(path).to_pylist(maps_as_pydicts="strict")
    ]


def unresolved_losses(records: list[ImportRecord]) -> list[ImportRecord]:
    """The imports that lost something, less those whose file came again."""
    unresolved: list[ImportRecord] = []
    for record in records:
        unresolved = [each for each in unresolved if not record.replaces(each)]
        unresolved += [record] * record.has_losses
    return unresolved


def count_lines(by_reason: Iterable[dict[str, list[int]]]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for each in by_reason:
        counts.update({reason: len(lines) for reason, lines in each.items()})
    return dict(counts)
