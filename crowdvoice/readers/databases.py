"""Reads the rows of a query, from any database that SQLAlchemy has a driver for."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Executable,
    NullPool,
    TextClause,
    create_engine,
    make_url,
    text,
)

from crowdvoice.core.addresses import expanded, reaching, shown
from crowdvoice.core.errors import UserError
from crowdvoice.readers import limits
from crowdvoice.readers.cells import add_records
from crowdvoice.readers.columns.headers import column_names
from crowdvoice.readers.formats.dispatch import new_spool
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import Reading, read_spool

# The drivers that our extras install.
DRIVERS = {
    **dict.fromkeys(["postgres", "postgresql"], "postgresql+psycopg"),
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
Rows = Iterable[Sequence[Any]]


@contextmanager
def connected(address: str, folder: Path, may_create: bool = False) -> Iterator[Connection]:
    """Nothing is committed unless the block does so. A SQLite file's path starts from `folder`."""
    with reaching(address):
        url = _url(address, folder, may_create)
        # A failed statement's message would otherwise quote the reviews in it.
        with create_engine(url, poolclass=NullPool, hide_parameters=True).connect() as connection:
            if url.get_backend_name() == "sqlite":
                # Otherwise a deleted row's text stays in the file.
                connection.exec_driver_sql("PRAGMA secure_delete = ON")
                # Python's driver would begin no transaction before a CREATE or a DROP.
                connection.exec_driver_sql("BEGIN")
            yield connection


def as_statement(query: str) -> TextClause:
    """SQLAlchemy would take a colon in the user's own SQL for a parameter."""
    return text(query.strip().rstrip(";").replace(":", r"\:") + "\n")


def run_query(connection: Connection, statement: Executable) -> tuple[list[str], Rows]:
    """Its columns' names, and its rows as the server sends them."""
    result = connection.execute(statement, execution_options={"yield_per": limits.BATCH_ROWS})
    if not result.returns_rows:
        raise UserError("The query gives no rows to read. Write a SELECT.")
    return column_names(result.keys()), result


def read_query(address: str, query: str, options: ReadOptions) -> Iterator[Reading]:
    with connected(address, Path()) as connection:
        names, rows = run_query(connection, as_statement(query))
        readings = read_rows(address, names, rows, options)
        first = next(readings, None)
    if first is None:
        raise UserError(f"The query gives no rows from {shown(address)}.")
    yield first
    yield from readings


def read_rows(
    address: str, names: list[str], rows: Rows, options: ReadOptions
) -> Generator[Reading, None, None]:
    """One reading, or none if there are no rows. The database's name stands in for a file's."""
    with new_spool(shown(address)) as spool:
        add_records(spool, ((0, dict(zip(names, row, strict=True))) for row in rows))
        if spool.rows:
            name = PurePath(make_url(expanded(address)).database or "database").name
            yield read_spool(spool, PurePath(name), options)


def _url(address: str, folder: Path, may_create: bool) -> URL:
    url = make_url(expanded(address))
    url = url.set(drivername=DRIVERS.get(url.drivername, url.drivername))
    if url.get_backend_name() != "sqlite" or "uri" in url.query:
        return url
    path = folder / Path(url.database or "").expanduser()
    if path.is_dir() or not (may_create or path.exists()):
        cure = "Write sqlite:///relative.db, or sqlite:////absolute.db."
        raise UserError(f"There is no SQLite file {path}. {cure}")
    return url.set(database=str(path))
