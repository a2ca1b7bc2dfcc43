"""DuckDB, for the joins and sorts that span the whole store. What does not fit waits on disk."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from crowdvoice.core.streams import rebatched

# Each thread needs a part of the memory, so there are few.
MEMORY_LIMIT, MOST_THREADS = "600MB", 4
ROWS_A_BATCH = 100_000


class Database:
    """Users' text goes in as tables or as parameters, and never as a part of a query."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def load(self, name: str, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
        """Each row's `rowid` counts from 0, in the order given."""
        self._connection.from_arrow(schema.empty_table()).create(name)
        for table in rebatched(tables, ROWS_A_BATCH):
            self._connection.from_arrow(table.select(schema.names)).insert_into(name)

    def run(self, statements: str) -> None:
        self._connection.execute(statements)

    def table(self, query: str, **parameters: object) -> pa.Table:
        return self._connection.sql(query, params=parameters).to_arrow_table()


@contextmanager
def open_database(scratch: Path) -> Iterator[Database]:
    import duckdb

    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as folder:
        config: dict[str, Any] = {
            "memory_limit": MEMORY_LIMIT,
            "threads": min(os.cpu_count() or 1, MOST_THREADS),
            "temp_directory": folder,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield Database(connection)
