"""What the checks found, as `check` stores it and later stages, status and the report read it."""

from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.imports import ImportRecord, unresolved_losses
from crowdvoice.store.journal import TIME_FORMAT, Kind, Store, part_stamp
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.validation.profiles import Profile


class CheckResult(BaseModel):
    name: str
    passed: bool
    finding: str


class Alert(BaseModel):
    """A shift in the reviews of an item, or of a feed as a whole. It holds nothing back."""

    check: str
    subject: str
    finding: str


class BatchVerdict(BaseModel):
    """A batch that was `released` has `passed`, whatever its checks found."""

    part: str
    passed: bool
    checks: list[CheckResult]
    sources: list[str] = []
    rows: int = 0
    texts: int = 0
    commonest_text: str | None = None
    copies: int = 0
    profiles: list[Profile] = []
    released: bool = False
    alerts: list[Alert] = []

    @property
    def stamp(self) -> str:
        return part_stamp(self.part)

    @property
    def arrived(self) -> datetime:
        return datetime.strptime(self.stamp, TIME_FORMAT).replace(tzinfo=UTC)

    def describe(self) -> str:
        origin = f" from {', '.join(self.sources)}" if self.sources else ""
        return f"batch {self.stamp}{origin}: {describe_failures(self.checks)}"


class Verdicts(BaseModel):
    """`basis` hashes the settings and code that reached them; while it holds, so do they."""

    basis: str = ""
    batches: list[BatchVerdict] = []
    store: list[CheckResult] = []
    # The records of imports that were there, so that a new one makes the report stale.
    imports: list[str] = []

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

    def alerts(self, since: datetime) -> list[Alert]:
        """The latest for each subject and check, of the batches that are published."""
        recent = (batch for batch in self.batches if batch.passed and batch.arrived >= since)
        return list({(x.check, x.subject): x for batch in recent for x in batch.alerts}.values())


def read_releases(workspace: Workspace) -> list[str]:
    """The stamps of the parts that count as passed, and of imports whose losses are accepted."""
    return read_json(workspace.releases)["parts"] if workspace.releases.exists() else []


def write_releases(workspace: Workspace, stamps: list[str]) -> None:
    write_json(workspace.releases, {"parts": sorted(set(stamps))})


def undecided_batches(workspace: Workspace, verdicts: Verdicts) -> list[BatchVerdict]:
    """The quarantined batches, less those released or dropped since the last run."""
    decided = {*read_releases(workspace), *Tombstones.load(workspace).batches}
    return [batch for batch in verdicts.quarantined if batch.stamp not in decided]


def lossy_imports(
    workspace: Workspace, records: list[ImportRecord], most: float
) -> list[ImportRecord]:
    """Those that lost more than this share, and have been neither mended nor accepted.

    A batch that is or was in quarantine is decided on there, but for the lines that it never had.
    """
    releases = read_releases(workspace)
    held = {*Store(workspace).quarantined(), *Tombstones.load(workspace).batches} - {*releases}
    return [
        each
        for each in unresolved_losses(records)
        if each.share_lost > most
        and each.id not in releases
        and each.part not in held
        and (each.rejected or each.part not in releases)
    ]


def rows_by_source(verdicts: Verdicts) -> list[dict[str, Any]]:
    """For each feed: its rows that passed, those that did not, and the day that the last came."""
    feeds: dict[tuple[str, str], dict[str, Any]] = {}
    for batch in verdicts.batches:
        for profile in batch.profiles:
            blank = {"source": profile.source, "domain": profile.domain}
            row = feeds.setdefault(profile.feed, blank | {"passed": 0, "quarantined": 0})
            row["passed" if batch.passed else "quarantined"] += profile.rows
            row["latest"] = f"{batch.arrived:%Y-%m-%d}"
    return [feeds[feed] for feed in sorted(feeds)]


def describe_failures(checks: list[CheckResult]) -> str:
    return "; ".join(f"{c.name} failed ({c.finding})" for c in checks if not c.passed)


def save_accepted(workspace: Workspace, parts: dict[Kind, list[str]]) -> None:
    """A file of its own, so that a quarantined batch leaves the later stages fresh."""
    write_json(workspace.checks / "accepted.json", {str(kind): parts[kind] for kind in parts})


def accepted_parts(workspace: Workspace, kind: Kind) -> list[str]:
    names: list[str] = read_json(workspace.checks / "accepted.json")[kind]
    return names
