"""Keeps each finished run of a benchmark, so that an interrupted one resumes."""

import json
import logging
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, cpu_count, delayed

from crowdvoice.core.files import write_text
from crowdvoice.core.hashing import hash_text
from crowdvoice.models.training.checkpoints import SavedProgress
from crowdvoice.tasks.storage.code_hashes import code_hash

log = logging.getLogger(__name__)

# Each process holds all of a set's reviews.
MAX_PROCESSES = 4
MEASURED_PACKAGES = ("bench", "config", "core", "datasets", "readers")

Row = dict[str, Any]
Work = Callable[[], Iterable[Row]]


@dataclass(frozen=True)
class SavedRuns:
    """A run's name must tell it from all others of its suite: by set, system, fold and seed."""

    folder: Path

    @classmethod
    def of(cls, suite: str) -> "SavedRuns":
        """Other code starts afresh."""
        code = code_hash("models", *(f"crowdvoice/{name}" for name in MEASURED_PACKAGES))
        return cls(SavedProgress.of_user(f"bench-{suite}-{code}").folder)

    def rows(self, name: str, work: Work) -> list[Row]:
        path = self._path(name)
        if path.exists():
            log.info("%s: measured before", name)
        else:
            log.info("%s", name)
            # The default turns NumPy's scalars into Python's.
            write_text(path, json.dumps(list(work()), default=lambda scalar: scalar.item()))
        rows: list[Row] = json.loads(path.read_text("utf-8"))
        return rows

    def table(self, runs: Mapping[str, Work]) -> pd.DataFrame:
        """All their rows, in order. The runs share the cores, so each is pickled."""
        parallel = Parallel(min(cpu_count(), MAX_PROCESSES), return_as="generator")
        measured = parallel(delayed(self.rows)(name, work) for name, work in runs.items())
        rows = []
        for done, own in enumerate(measured, 1):
            log.info("%d of %d runs are done", done, len(runs))
            rows += own
        return pd.DataFrame(rows)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, name: str) -> Path:
        return self.folder / f"{hash_text(name)}.json"
