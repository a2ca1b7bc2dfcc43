"""Encodings by the hash of their text and encoder, so that no text is encoded twice."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pooch

from crowdvoice.core.errors import UserError
from crowdvoice.models.state import Array

STORED_TYPE = np.float16
WAIT_SECONDS = 60


@dataclass(frozen=True)
class EncodingCache:
    """One SQLite file, which processes may share. It holds no text, and may be deleted."""

    path: Path

    @classmethod
    def of_user(cls) -> "EncodingCache":
        """For work with no workspace."""
        return cls(pooch.os_cache("crowdvoice") / "encodings.sqlite")

    @property
    def replies(self) -> Path:
        """The folder beside it for what a language model answered."""
        return self.path.with_name("replies")

    def find(self, keys: Iterable[str]) -> dict[str, Array]:
        with self._connection() as database:
            query = "SELECT key, vector FROM encodings WHERE key = ?"
            rows = (row for key in keys for row in database.execute(query, [key]))
            return {key: np.frombuffer(vector, STORED_TYPE) for key, vector in rows}

    def add(self, vectors: Mapping[str, Array]) -> None:
        with self._connection() as database:
            rows = ((key, vector.astype(STORED_TYPE).tobytes()) for key, vector in vectors.items())
            database.executemany("INSERT OR IGNORE INTO encodings VALUES (?, ?)", rows)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, WAIT_SECONDS)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS encodings (key PRIMARY KEY, vector)")
                yield database
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"The cache {self.path} cannot be used ({error}). Delete it, and it is made again."
            ) from None
