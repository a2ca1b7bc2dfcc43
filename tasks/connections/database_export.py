"""Replaces the rows of the tables `crowdvoice_*` in one transaction.

The tables themselves stay, and with them the views, indexes and grants that people added.
"""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import sqlalchemy as sql
from sqlalchemy.dialects.mysql import LONGTEXT
from sqlalchemy.schema import CreateColumn
from sqlalchemy.types import TypeEngine

from crowdvoice.core.partitions import files_of, iter_table
from crowdvoice.readers.databases import connected

PREFIX, MANIFEST = "crowdvoice_", "manifest"
ROWS_A_BATCH = 10_000
# MySQL's plain TEXT ends at 64 KB.
TEXT = sql.Text().with_variant(LONGTEXT(), "mysql", "mariadb")
MANIFEST_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("version", "tables", "manifest")),
        ("exported_at", pa.timestamp("us", tz="UTC")),
    ]
)


def write_to_database(
    address: str, start: Path, files: Mapping[str, Path], version: str, manifest: str
) -> bool:
    """Whether they were new there."""
    schemas = {name: pq.read_schema(files_of(path)[0]) for name, path in files.items()}
    with connected(address, start, may_create=True) as connection:
        tables = {x: _table(x, own) for x, own in (schemas | {MANIFEST: MANIFEST_SCHEMA}).items()}
        changes = [_prepare(connection, table) for table in tables.values()]
        own = tables.pop(MANIFEST)
        # A second export waits here for the first, and then sees its row.
        before = connection.execute(own.select().with_for_update()).first()
        if before and before.version == version and not any(changes):
            return False
        for name in {*tables, *(orjson.loads(before.tables) if before else ())}:
            if sql.inspect(connection).has_table(PREFIX + name):
                connection.execute(sql.delete(sql.table(PREFIX + name)))
        for name, table in tables.items():
            for batch in iter_table(files[name], None, ROWS_A_BATCH):
                if rows := _plain(batch).to_pylist():
                    connection.execute(table.insert(), rows)
        row = {
            "version": version,
            "tables": orjson.dumps(list(tables)).decode(),
            "manifest": manifest,
        }
        write = own.update() if before else own.insert()
        connection.execute(write.values(**row, exported_at=datetime.now(UTC)))
        connection.commit()
    return True


def _table(name: str, schema: pa.Schema) -> sql.Table:
    columns = (sql.Column(field.name, _type(field.type)) for field in schema)
    return sql.Table(PREFIX + name, sql.MetaData(), *columns)


def _type(kind: pa.DataType) -> TypeEngine[Any]:
    kinds: tuple[tuple[Callable[[pa.DataType], bool], TypeEngine[Any]], ...] = (
        (pa.types.is_boolean, sql.Boolean()),
        (pa.types.is_integer, sql.BigInteger()),
        (pa.types.is_floating, sql.Double()),
        (pa.types.is_timestamp, sql.DateTime(timezone=True)),
        (pa.types.is_date, sql.Date()),
    )
    return next((own for is_it, own in kinds if is_it(kind)), TEXT)


def _prepare(connection: sql.Connection, table: sql.Table) -> bool:
    """Makes the table, or the columns that a later release added. Says whether it had to."""
    inspector = sql.inspect(connection)
    if not inspector.has_table(table.name):
        table.create(connection)
        return True
    present = {each["name"] for each in inspector.get_columns(table.name)}
    missing = [column for column in table.columns if column.name not in present]
    for column in missing:
        name = connection.dialect.identifier_preparer.format_table(table)
        connection.exec_driver_sql(
            f"ALTER TABLE {name} ADD {CreateColumn(column).compile(connection)}"
        )
    return bool(missing)


def _plain(batch: pa.Table) -> pa.Table:
    """Lists as JSON, null for a NaN, and no NUL in a text, which PostgreSQL refuses."""
    columns = []
    for column in batch.columns:
        if pa.types.is_nested(column.type):
            column = pa.array(
                [x if x is None else orjson.dumps(x).decode() for x in column.to_pylist()]
            )
        elif pa.types.is_floating(column.type):
            column = pc.if_else(pc.is_nan(column), None, column)
        elif pa.types.is_string(column.type):
            # One character for another, so that spans still hold.
            column = pc.replace_substring(column, "\0", "\ufffd")
        columns.append(column)
    return pa.table(columns, batch.column_names)
