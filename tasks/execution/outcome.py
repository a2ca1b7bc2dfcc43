"""How a capability's stage ended. A skip or failure is passed on, and stops no other capability."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from crowdvoice.core.errors import CrowdvoiceError, RunFailedError, TransientError, UserError
from crowdvoice.core.files import read_json, write_json
from crowdvoice.models.faults import machine_fault
from crowdvoice.tasks.execution.job import Job

log = logging.getLogger(__name__)

FILE_NAME = "outcome.json"


class Outcome(BaseModel):
    """A failure `bars_champion` if it showed that the champion breaks a promise too."""

    state: Literal["done", "skipped", "failed"] = "done"
    stage: str = ""
    reason: str = ""
    bars_champion: bool = False

    @classmethod
    def load(cls, folder: Path) -> "Outcome":
        return cls.model_validate(read_json(folder / FILE_NAME))

    @classmethod
    def find(cls, folder: Path) -> "Outcome | None":
        return cls.load(folder) if (folder / FILE_NAME).exists() else None

    def save(self, folder: Path) -> None:
        write_json(folder / FILE_NAME, self.model_dump())


class Unsupported(CrowdvoiceError):  # noqa: N818
    """The data cannot support a capability. That is no failure."""


class UnfitChampionError(RunFailedError):
    """The champion breaks a promise, and no candidate can take its place."""


class StaleResultsError(RunFailedError):
    """All was published, but a capability had failed."""


def attempt(job: Job, stage: str, work: Callable[[], None], folder: Path, *before: Path) -> None:
    """Do a stage's work unless a stage before it halted, and record the outcome in its folder."""
    outcomes = (Outcome.load(earlier) for earlier in before)
    outcome = next((each for each in outcomes if each.state != "done"), Outcome())
    if job.failure:
        outcome = Outcome(state="failed", stage=stage, reason=job.failure)
    elif outcome.state == "done":
        try:
            work()
        except Unsupported as why:
            outcome = Outcome(state="skipped", stage=stage, reason=str(why))
        except Exception as error:
            raise_outside_cause(error)
            outcome = Outcome(state="failed", stage=stage, reason=explain(error))
            outcome.bars_champion = isinstance(error, UnfitChampionError)
    if outcome.state != "done":
        log.warning("%s in %s: %s", outcome.state, outcome.stage, outcome.reason)
    outcome.save(folder)


def raise_outside_cause(error: Exception) -> None:
    """The user's or the machine's fault stops the stage, so that no method loses or wins by it."""
    if isinstance(error, UserError | TransientError | OSError):
        raise error
    if fault := machine_fault(error):
        raise fault from None


def explain(error: BaseException) -> str:
    """One line for the records. An error that we did not foresee also logs its traceback."""
    if isinstance(error, CrowdvoiceError | OSError):
        return str(error)
    log.error("unexpected error", exc_info=error)
    return f"{type(error).__name__}: {error}"
