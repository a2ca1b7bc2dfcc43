"""What the checks found, as `check` stores it and later stages, status and the report read it."""

from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.store import Kind
from crowdvoice.core.workspace import Workspace


class CheckResult(BaseModel):
    name: str
    passed: bool
    finding: str


class BatchVerdict(BaseModel):
    part: str
    passed: bool
    checks: list[CheckResult]
    sources: list[str] = []
    rows: int = 0
    texts: int = 0
    commonest_text: str | None = None
    copies: int = 0

    def describe(self) -> str:
        origin = f" from {', '.join(self.sources)}" if self.sources else ""
        return f"batch {self.part}{origin}: {describe_failures(self.checks)}"


class Verdicts(BaseModel):
    """`basis` hashes the settings and code that reached them; while it holds, so do they."""

    basis: str = ""
    batches: list[BatchVerdict] = []
    store: list[CheckResult] = []

    @classmethod
    def load(cls, workspace: Workspace) -> "Verdicts":
        path = workspace.checks / "batches.json"
        return cls.model_validate(read_json(path)) if path.exists() else cls()

    def save(self, workspace: Workspace) -> None:
        write_json(workspace.checks / "batches.json", self.model_dump())

    @property
    def store_passed(self) -> bool:
        return bool(self.store) and all(check.passed for check in self.store)

    @property
    def quarantined(self) -> list[BatchVerdict]:
        return [batch for batch in self.batches if not batch.passed]


def describe_failures(checks: list[CheckResult]) -> str:
    return "; ".join(f"{c.name} failed ({c.finding})" for c in checks if not c.passed)


def save_accepted(workspace: Workspace, parts: dict[Kind, list[str]]) -> None:
    """A file of its own, so that a quarantined batch leaves the later stages fresh."""
    write_json(workspace.checks / "accepted.json", {str(kind): parts[kind] for kind in parts})


def accepted_parts(workspace: Workspace, kind: Kind) -> list[str]:
    names: list[str] = read_json(workspace.checks / "accepted.json")[kind]
    return names
