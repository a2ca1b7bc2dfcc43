"""Imports the rows of a database that are new since the last run, as its cursor column shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnClause, Select, column, literal_column, or_, select

from crowdvoice.config.connections import Database
from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.workspace import Workspace
from crowdvoice.readers.databases import Rows, as_statement, connected, read_rows, run_query
from crowdvoice.store.importing import store_with
from crowdvoice.store.intake import Intake
from crowdvoice.store.journal import Store
from crowdvoice.tasks.connections.positions import Position

# JSON holds a cursor's value as text, and these give it its type again.
KINDS: dict[str, Any] = {
    **{kind.__name__: kind for kind in (int, float, str, Decimal, UUID)},
    **{kind.__name__: kind.fromisoformat for kind in (date, datetime)},
}


def import_database(workspace: Workspace, database: Database) -> list[str]:
    """Returns the lines to tell. Hold the workspace lock."""
    position, intake = Position.load(workspace, database), Intake(Store(workspace))
    options = replace(database.read_options(), habits=position.habits)
    with connected(database.url, workspace.root) as connection:
        names, _ = run_query(connection, _every_row(database).limit(0))
        if database.cursor not in names:
            raise UserError(
                f"The query of {database.name} gives no column {database.cursor!r} for its "
                f"cursor. {suggest(database.cursor, names)}"
            )
        _, rows = run_query(connection, _rows_from(position, database))
        walk = _Walk(position, names.index(database.cursor), intake.salt)
        readings = read_rows(database.url, names, walk.new_rows(rows), options)
        first = next(readings, None)
    reports = store_with(intake, [first] if first else [], workspace)
    readings.close()
    # Only now, so that a run which is killed before this reads the same rows again.
    is_news = any(report.added + report.revised for report in reports)
    reached = walk.reached.model_copy(
        update={
            "habits": position.habits | (first.habits if first else {}),
            "quiet_since": datetime.now(UTC)
            if is_news
            else position.quiet_since or datetime.now(UTC),
        }
    )
    reached.save(workspace, database)
    return [line for report in reports for line in str(report).split("\n")]


def _every_row(database: Database) -> Select[Any]:
    return select(literal_column("*")).select_from(
        as_statement(database.query).columns().subquery()
    )


def _rows_from(position: Position, database: Database) -> Select[Any]:
    """With the last value itself, since more rows may have come that share it."""
    cursor: ColumnClause[Any] = column(database.cursor)
    ordered = _every_row(database).order_by(cursor)
    if position.last is None:
        return ordered
    kind, value = position.last
    return ordered.where(or_(cursor >= KINDS[kind](value), cursor.is_(None)))


class _Walk:
    """Passes over the rows that the last run read, and notes where this one ends."""

    def __init__(self, start: Position, place: int, salt: str) -> None:
        self._place, self._salt, self._last = place, salt, start.last
        self._known = Counter(start.seen)
        self._at_last: Counter[str] = Counter()
        self._without: Counter[str] = Counter()

    @property
    def reached(self) -> Position:
        return Position(last=self._last, seen=self._at_last + self._without)

    def new_rows(self, rows: Rows) -> Iterator[Sequence[Any]]:
        for row in rows:
            value, mark = row[self._place], hash_values(self._salt, *row)
            if value is not None and (own := _written(value)) != self._last:
                self._last, self._at_last = own, Counter()
            (self._without if value is None else self._at_last)[mark] += 1
            if self._known[mark]:
                self._known[mark] -= 1
            else:
                yield row


def _written(value: object) -> tuple[str, str]:
    if type(value).__name__ not in KINDS:
        raise UserError(
            "A cursor must be a number, a text, a date or a time. Choose another column."
        )
    return type(value).__name__, str(value)
