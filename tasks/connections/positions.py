"""How far each database of params.yaml has been read."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from crowdvoice.config.connections import Database
from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.workspace import Workspace
from crowdvoice.readers.options import Habit


class Position(BaseModel):
    """If it is lost, the rows are read again, harmlessly.

    Attributes:
        last: the kind and the text of the highest value of the cursor.
        seen: by a salted hash, the rows that have that value or none. The next run gets them again.
    """

    last: tuple[str, str] | None = None
    seen: dict[str, int] = {}
    habits: dict[str, Habit] = {}
    quiet_since: datetime | None = None

    @classmethod
    def load(cls, workspace: Workspace, database: Database) -> "Position":
        path = _path(workspace, database)
        return cls.model_validate(read_json(path)) if path.exists() else cls()

    def save(self, workspace: Workspace, database: Database) -> None:
        write_json(_path(workspace, database), self.model_dump(mode="json"))


def _path(workspace: Workspace, database: Database) -> Path:
    """With other settings, all its rows are read anew."""
    key = hash_values(database.url, database.query, database.cursor, database.read_options())
    return workspace.local / "databases" / f"{key}.json"
