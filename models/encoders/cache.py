"""Encodings by the hash of their text and encoder, so that no text is encoded twice."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pooch

from crowdvoice.core.errors import UserError
from crowdvoice.core.progress import track
from crowdvoice.models.state import Array

STORED_TYPE = np.float16
WAIT_SECONDS = 60

T = TypeVar("T")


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


def encode_once(
    cache: EncodingCache | None,
    keys: Sequence[str],
    inputs: Sequence[T],
    encode: Callable[[list[T]], Iterable[Array]],
    at_once: int,
) -> list[Array]:
    """A flat encoding for each input. An interrupted run loses the work on `at_once` at most."""
    known = cache.find(keys) if cache else {}
    by_key = dict(zip(keys, inputs, strict=True))
    # Sorted, so that the same inputs in any order make the same batches.
    new = sorted(by_key.keys() - known.keys())
    for start in track(range(0, len(new), at_once), "encoding"):
        own = new[start : start + at_once]
        encoded = zip(own, encode([by_key[key] for key in own]), strict=True)
        # Rounded as in the cache, so that a first run and a second agree.
        found = {key: each.astype(STORED_TYPE).ravel() for key, each in encoded}
        if cache:
            cache.add(found)
        known |= found
    return [known[key] for key in keys]
