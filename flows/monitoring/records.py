"""The records of the last run and of the schedules, for `status` and the notifications."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from crowdvoice.config.operations import Deployment
from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.messages import without_credentials
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.runtime.liveness import is_alive

StageState = Literal["ran", "fresh", "failed", "not reached"]
RunState = Literal["succeeded", "failed", "running", "crashed"]
RunKind = Literal["run"] | Deployment
Kind = Literal[
    "failed", "crashed", "overdue", "source", "quarantined", "rejected", "dry", "shift", "complaint"
]
CRAWL_STEP, INBOX_STEP, DATABASE_STEP, EXPORT_STEP = "crawl", "inbox", "database", "export"


def running_folder(workspace: Workspace) -> Path:
    """Has a file for each flow run that has begun and not ended, named by its id."""
    return workspace.local / "running"


@dataclass(frozen=True)
class Problem:
    """`subject` stays the same for as long as the problem does, so it is notified once."""

    kind: Kind
    subject: str
    text: str

    @property
    def key(self) -> str:
        return f"{self.kind} {self.subject}"


class StageCost(BaseModel):
    """Wall time, and the most resident memory of the worker process meanwhile."""

    seconds: float
    peak_bytes: int


class RunRecord(BaseModel):
    """`failures` has a message for each source, stage or step that failed, under its name.

    A retraining reads no source, so the failures of those that were last read are `still_open`.
    `failed_addresses` is 0 for a crawl that failed as a whole.
    """

    kind: RunKind = "run"
    flow_run: str = ""
    scheduled: datetime | None = None
    started: datetime
    ended: datetime | None = None
    stages: dict[str, StageState] = {}
    costs: dict[str, StageCost] = {}
    failures: dict[str, str] = {}
    still_open: dict[str, str] = {}
    failed_addresses: int = 0

    @classmethod
    def find(cls, workspace: Workspace, kind: RunKind = "run") -> "RunRecord | None":
        path = _record_path(workspace, kind)
        return cls.model_validate(read_json(path)) if path.exists() else None

    def save(self, workspace: Workspace) -> None:
        write_json(_record_path(workspace, self.kind), self.model_dump(mode="json"))

    def fail(self, what: str, why: object) -> None:
        self.failures[what] = without_credentials(str(why))

    def follow(self, last: "RunRecord | None") -> None:
        if last and self.kind == "retrain":
            failed = (last.still_open | last.failures).items()
            self.still_open = {
                k: why for k, why in failed if k.startswith((CRAWL_STEP, INBOX_STEP, DATABASE_STEP))
            }
            self.failed_addresses = last.failed_addresses

    @property
    def has_published(self) -> bool:
        return self.stages.get("publish") in ("ran", "fresh")

    @property
    def errors(self) -> list[str]:
        return [why if what == "run" else f"{what}: {why}" for what, why in self.failures.items()]

    def state(self, workspace: Workspace) -> RunState:
        if self.ended is not None:
            return "failed" if self.failures else "succeeded"
        is_running = self.flow_run and is_alive(running_folder(workspace) / self.flow_run)
        return "running" if is_running else "crashed"


class Timetable(BaseModel):
    """For each deployment that has been served or run: the time after which it is next due."""

    since: dict[Deployment, datetime] = {}

    @classmethod
    def load(cls, workspace: Workspace) -> "Timetable":
        paths = (workspace.local / "timetable").glob("*.json")
        return cls.model_validate({"since": {p.stem: read_json(p)["since"] for p in paths}})

    @staticmethod
    def mark(workspace: Workspace, deployment: Deployment, time: datetime) -> None:
        path = workspace.local / "timetable" / f"{deployment}.json"
        write_json(path, {"since": time.isoformat()})


def _record_path(workspace: Workspace, kind: RunKind) -> Path:
    """Pruning has its own, so that a good one does not hide a failed refresh."""
    return workspace.local / ("last_prune.json" if kind == "prune" else "last_run.json")
