"""DuckDB, for the joins and sorts that span the whole store. What does not fit waits on disk."""

import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow.dataset import Dataset

from crowdvoice.core.streams import rebatched

# Each thread needs a part of the memory, so there are few.
MEMORY_LIMIT, MOST_THREADS = "600MB", 4
ROWS_A_BATCH = 100_000
# The report asks the same tables again and again. Those of more reviews than this go to a file,
# where they take a third of the room, and need not be written again each time that they give way.
REPORTS_MEMORY_LIMIT, MOST_REVIEWS_IN_MEMORY = "1200MB", 2_000_000


class Database:
    """Users' text goes in as tables or as parameters, and never as a part of a query.

    Its `folder` is for other files that should go when it does.
    """

    def __init__(self, connection: Any, folder: Path) -> None:
        self._connection, self.folder, self._appended = connection, folder, set[str]()
        self._categories: dict[Hashable, pd.CategoricalDtype] = {}

    def load(self, name: str, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
        """Each row's `rowid` counts from 0, in the order given."""
        with self._connection.cursor() as cursor:
            cursor.from_arrow(schema.empty_table()).create(name)
            for table in rebatched(tables, ROWS_A_BATCH):
                cursor.from_arrow(table.select(schema.names)).insert_into(name)

    def append(self, name: str, frame: pd.DataFrame) -> None:
        """The first frame makes the table. Categories stay so, and all frames need the same."""
        rows = self._connection.from_df(frame)
        rows.insert_into(name) if name in self._appended else rows.create(name)
        self._appended.add(name)
        self._categories |= frame.select_dtypes("category").dtypes.to_dict()

    def run(self, statements: str, **parameters: object) -> None:
        with self._cursor(parameters) as (cursor, values):
            cursor.execute(statements, values)

    def table(self, query: str, **parameters: object) -> pa.Table:
        """Any thread may ask. A DataFrame or a dataset is a table of its parameter's name."""
        with self._cursor(parameters) as (cursor, values):
            return cursor.sql(query, params=values).to_arrow_table()

    @contextmanager
    def _cursor(self, parameters: dict[str, object]) -> Iterator[tuple[Any, dict[str, object]]]:
        """With the parameters that are no tables."""
        values = {}
        with self._connection.cursor() as cursor:
            for name, given in parameters.items():
                if isinstance(given, pd.DataFrame):
                    # Codes are joined several times as fast as strings.
                    kinds = {x: kind for x, kind in self._categories.items() if x in given}
                    cursor.register(name, given.astype(kinds))
                elif isinstance(given, Dataset):
                    cursor.register(name, given)
                else:
                    values[name] = given
            yield cursor, values


@contextmanager
def open_database(scratch: Path, reported: int = 0) -> Iterator[Database]:
    """For a report, give the number of its reviews."""
    import duckdb

    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as folder:
        config: dict[str, Any] = {
            "memory_limit": REPORTS_MEMORY_LIMIT if reported else MEMORY_LIMIT,
            "threads": min(os.cpu_count() or 1, MOST_THREADS),
            "temp_directory": f"{folder}/spilled",
            "autoinstall_known_extensions": False,
        }
        place = f"{folder}/report.duckdb" if reported > MOST_REVIEWS_IN_MEMORY else ":memory:"
        with duckdb.connect(place, config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield Database(connection, Path(folder))
