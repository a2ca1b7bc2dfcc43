"""Reads a capability command's FILE and its --train files, which share one set of flags."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from crowdvoice.api.importing import Files, read
from crowdvoice.core.parquet import to_frame, to_table
from crowdvoice.core.preparation import presentable
from crowdvoice.core.schema import DEFAULT_DOMAIN, REVIEW_SCHEMA
from crowdvoice.readers.options import MissingColumnError

Training = Files | Iterable[pd.DataFrame]

VERDICT_FIELDS = ("rating", "rating_max", "recommended", "label", "grade")


class FileReader:
    """`domain` and `item` describe FILE alone. A mapping holds wherever its column is."""

    def __init__(self, reading: Mapping[str, Any], train: Training | None) -> None:
        self._reading = dict(reading)
        self._mapping = dict(self._reading.pop("mapping", None) or {})
        self._train = [] if train is None else _listed(train)
        self._matched: set[str] = set()
        self._missing: dict[str, MissingColumnError] = {}

    def read(self, files: Files, *, blind: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
        """FILE's rows and the training rows. `blind` leaves FILE's ratings and labels unread."""
        hidden = dict.fromkeys(VERDICT_FIELDS if blind else (), "")
        rows = self._read(files, self._reading, hidden)
        training = pd.concat([rows[:0], *self._training_tables()], ignore_index=True)
        for name, error in self._missing.items():
            if name not in self._matched:
                raise error
        return rows, training

    def _training_tables(self) -> Iterator[pd.DataFrame]:
        """A file that names no domain is a domain of its own."""
        flags = self._reading | {"domain": None, "item": None}
        for number, given in enumerate(self._train, 1):
            rows = self._read(given, flags, {})
            name = f"training {number}" if isinstance(given, pd.DataFrame) else Path(given).stem
            yield rows.assign(
                domain=rows["domain"].replace(DEFAULT_DOMAIN, name),
                review_id=f"training {number}:" + rows["review_id"],
            )

    def _read(self, files: Files, flags: dict[str, Any], hidden: dict[str, str]) -> pd.DataFrame:
        mapping = {name: column for name, column in self._mapping.items() if name not in hidden}
        while True:
            try:
                rows = read(files, mapping=mapping | hidden, **flags)
            except MissingColumnError as error:
                if not self._train:
                    raise
                self._missing.setdefault(error.field_name, error)
                del mapping[error.field_name]
            else:
                self._matched.update(mapping)
                return to_frame(presentable(to_table(rows, REVIEW_SCHEMA)))


def _listed(train: Training) -> list[Any]:
    return [train] if isinstance(train, str | os.PathLike | pd.DataFrame) else list(train)
