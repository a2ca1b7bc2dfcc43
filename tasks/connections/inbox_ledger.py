"""What became of each file in the inboxes. If it is lost, the files are read again, harmlessly."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.hashing import hash_text
from crowdvoice.core.workspace import Workspace
from crowdvoice.readers.options import Habit


class InboxFile(BaseModel):
    """`path` starts with its inbox's folder, as params.yaml gives that.

    `version` hashes the file's size and times, and the settings that it was read with.
    """

    inbox: str
    path: str
    version: str
    state: Literal["imported", "quarantined", "dropped"] = "imported"
    reason: str = ""
    # Some of its rows were known, perhaps only from the unchecked parts between these two stamps.
    unchecked: tuple[str, str] = ("", "")

    @property
    def is_held(self) -> bool:
        return self.state == "quarantined"

    def leaned_on(self, failed: Collection[str]) -> bool:
        """Whether it must be read again, since one of those parts then failed its checks."""
        after, until = self.unchecked
        return any(after < stamp <= until for stamp in failed)

    @property
    def id(self) -> str:
        return f"file-{hash_text(self.path)[:8]}"

    def describe(self) -> str:
        return f"{self.id}: {'' if self.path in self.reason else f'{self.path}: '}{self.reason}"


class InboxLedger(BaseModel):
    files: dict[str, InboxFile] = {}
    # For each inbox: when it last gave something new, or was first read.
    quiet_since: dict[str, datetime] = {}
    # For each inbox: how its files were read, by their header.
    habits: dict[str, dict[str, Habit]] = {}

    @classmethod
    def load(cls, workspace: Workspace) -> "InboxLedger":
        path = workspace.local / "inboxes.json"
        return cls.model_validate(read_json(path)) if path.exists() else cls()

    def save(self, workspace: Workspace) -> None:
        if self != self.load(workspace):
            write_json(workspace.local / "inboxes.json", self.model_dump(mode="json"))

    @property
    def quarantined(self) -> list[InboxFile]:
        return [each for each in self.files.values() if each.is_held]
