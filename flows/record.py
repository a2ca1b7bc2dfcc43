"""The record of the last run, for `status` and for the command that started it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.workspace import Workspace

StageState = Literal["ran", "fresh", "failed", "not reached"]


class RunRecord(BaseModel):
    """A run with no `ended` is still going, or was killed."""

    started: datetime
    ended: datetime | None = None
    stages: dict[str, StageState] = {}
    errors: list[str] = []

    @classmethod
    def find(cls, workspace: Workspace) -> "RunRecord | None":
        path = workspace.local / "last_run.json"
        return cls.model_validate(read_json(path)) if path.exists() else None

    def save(self, workspace: Workspace) -> None:
        write_json(workspace.local / "last_run.json", self.model_dump(mode="json"))

    @property
    def state(self) -> Literal["succeeded", "failed", "unfinished"]:
        if self.ended is None:
            return "unfinished"
        return "failed" if self.errors else "succeeded"
