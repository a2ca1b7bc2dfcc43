"""Where everything in a workspace lives, and the lock that every writing command holds."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import read_json
from crowdvoice.core.locking import locked

PathLike = str | os.PathLike[str]

LOCK_WAIT_SECONDS = 60
# Set for the stages and crawls that a lock holder starts, which work under its lock.
LOCK_HELD_VARIABLE = "CROWDVOICE_LOCK_HELD"
# These hold secrets, so no stage or crawl is given them.
NOTIFY_VARIABLE, HEARTBEAT_VARIABLE = "CROWDVOICE_NOTIFY", "CROWDVOICE_HEARTBEAT"


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, folder: PathLike) -> "Workspace":
        workspace = cls(Path(folder).expanduser().resolve())
        if not (workspace.params.is_file() and workspace.graph.is_file()):
            raise UserError(
                f"{workspace.root} is not a workspace: it needs params.yaml and dvc.yaml. "
                "Name one with -w DIR, or make one with `crowdvoice init DIR`."
            )
        if workspace.format_file.exists():
            read_json(workspace.format_file)
        return workspace

    @property
    def params(self) -> Path:
        return self.root / "params.yaml"

    @property
    def graph(self) -> Path:
        return self.root / "dvc.yaml"

    @property
    def lock_file(self) -> Path:
        return self.root / "dvc.lock"

    @property
    def journal(self) -> Path:
        """What commands write. DVC reads this folder and never changes it."""
        return self.root / "journal"

    @property
    def journal_parts(self) -> Path:
        return self.journal / "parts"

    @property
    def format_file(self) -> Path:
        """Only the format version, so that a newer workspace is refused before it is touched."""
        return self.journal / "format.json"

    @property
    def rejected_lines(self) -> Path:
        return self.journal / "rejected"

    @property
    def requests(self) -> Path:
        """The operator's decisions, which the stages carry out."""
        return self.journal / "requests"

    @property
    def retrain_request(self) -> Path:
        return self.requests / "retrain.json"

    @property
    def holds(self) -> Path:
        return self.requests / "holds.json"

    @property
    def releases(self) -> Path:
        return self.requests / "releases.json"

    @property
    def tombstones(self) -> Path:
        return self.requests / "tombstones.json"

    @property
    def local(self) -> Path:
        """This copy's own records and scratch space, outside git and DVC."""
        return self.root / ".crowdvoice"

    @property
    def encodings(self) -> Path:
        return self.local / "encodings.sqlite"

    def progress(self, capability: str) -> Path:
        """What an interrupted train stage resumes from."""
        return self.local / "progress" / capability

    @property
    def scratch(self) -> Path:
        """Where stages build a folder aside. Under data/, which may be a volume of its own."""
        return self.root / "data" / ".scratch"

    @property
    def raw(self) -> Path:
        return self.root / "data" / "raw"

    @property
    def checks(self) -> Path:
        return self.root / "data" / "checks"

    @property
    def prepared(self) -> Path:
        return self.root / "data" / "prepared"

    @property
    def snapshot(self) -> Path:
        return self.root / "data" / "snapshot"

    @property
    def embeddings(self) -> Path:
        return self.root / "data" / "embeddings"

    def candidates(self, capability: str) -> Path:
        return self.root / "data" / "candidates" / capability

    def evaluation(self, capability: str) -> Path:
        return self.root / "data" / "evaluation" / capability

    def metrics(self, capability: str, suffix: str) -> Path:
        return self.root / "data" / "metrics" / f"{capability}{suffix}"

    def losses(self, capability: str) -> Path:
        return self.root / "data" / "losses" / capability

    def registry(self, capability: str) -> Path:
        return self.root / "data" / "registry" / capability

    def scores(self, capability: str) -> Path:
        return self.root / "data" / "scores" / capability

    @property
    def insights(self) -> Path:
        return self.root / "data" / "insights"

    @property
    def report(self) -> Path:
        return self.root / "data" / "report" / "index.html"

    @property
    def stage_folders(self) -> list[Path]:
        """The folders under data/ that belong to the stages."""
        by_capability = (self.candidates, self.losses, self.evaluation, self.registry, self.scores)
        shared = [self.raw, self.checks, self.prepared, self.snapshot, self.embeddings]
        return [
            *shared,
            *(of("any").parent for of in by_capability),
            self.insights,
            self.report.parent,
        ]

    @property
    def salt_file(self) -> Path:
        return self.local / "salt"

    @property
    def salt_hash(self) -> Path:
        """In git, so that a clone knows that there is a salt, and whether it has the right one."""
        return self.journal / "salt.sha256"

    @property
    def withheld(self) -> Path:
        """The personal columns that were taken out of parts of format 1."""
        return self.local / "withheld"

    @contextmanager
    def lock(self, is_patient: bool = False) -> Iterator[None]:
        """A scheduled run `is_patient`: it waits for as long as the other command takes."""
        if os.environ.get(LOCK_HELD_VARIABLE) == str(self.root):
            yield
            return
        with locked(self.local / "lock", self.root, math.inf if is_patient else LOCK_WAIT_SECONDS):
            yield

    def child_environment(self) -> dict[str, str]:
        """The environment for a process started while this one holds the lock."""
        withheld = NOTIFY_VARIABLE, HEARTBEAT_VARIABLE
        inherited = {name: value for name, value in os.environ.items() if name not in withheld}
        return {**inherited, LOCK_HELD_VARIABLE: str(self.root)}
