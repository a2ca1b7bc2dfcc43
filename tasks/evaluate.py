"""evaluate: scores every candidate on the same held-out rows, for promotion and for DVC."""

import logging
from functools import partial
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json, write_text
from crowdvoice.core.parquet import to_frame
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.persistence import load_model, model_id, read_card
from crowdvoice.models.promotion import LeaderboardEntry
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.outcome import attempt, explain, raise_outside_cause
from crowdvoice.tasks.train import ATTEMPTS_FILE

log = logging.getLogger(__name__)


class Evaluation(BaseModel):
    candidates: list[LeaderboardEntry]

    @classmethod
    def load(cls, folder: Path) -> "Evaluation":
        return cls.model_validate(read_json(folder / "evaluation.json"))


def run(job: Job) -> None:
    # DVC wants the metrics even of a capability that halted.
    _write_metrics(job, [])
    folder, candidates = job.workspace.evaluation(job.name), job.workspace.candidates(job.name)
    attempt(job, "evaluate", partial(_evaluate, job), folder, candidates)


def measure_model(job: Job, folder: Path) -> LeaderboardEntry:
    """A saved model's entry. One that cannot be loaded or cannot predict has that as a fault."""
    card, rows = read_card(folder), job.sides.test
    identity = {name: card[name] for name in ("method", "steps", "cut_short")}
    entry = LeaderboardEntry(model_id=model_id(folder), **identity)
    try:
        model = load_model(folder)

        def predict(reviews: pd.DataFrame) -> pd.DataFrame:
            return to_frame(model.predict(reviews, job.test_request))

        faults = job.capability.find_faults(rows, predict(rows), job.options)
        measurement = job.capability.measure(predict, rows)
    except Exception as error:
        if not isinstance(error, UnsuitableError):
            raise_outside_cause(error)
        return entry.model_copy(update={"faults": [explain(error)]})
    found = {"faults": faults, "has_references": job.capability.has_references(rows)}
    return entry.model_copy(update=vars(measurement) | found)


def _evaluate(job: Job) -> None:
    folder = job.workspace.candidates(job.name)
    attempts = read_json(folder / ATTEMPTS_FILE)
    # Candidates that an earlier release trained have no such list.
    entries, trials = [], attempts.get("trials", [])
    for name, error in attempts["errors"].items():
        if error:
            entries.append(LeaderboardEntry(method=name, faults=[f"could not be trained: {error}"]))
        else:
            trial = {"is_trial": True, "cut_short": False} if name in trials else {}
            entries.append(measure_model(job, folder / name).model_copy(update=trial))
    evaluation = Evaluation(candidates=entries).model_dump()
    write_json(job.workspace.evaluation(job.name) / "evaluation.json", evaluation)
    scored = [each for each in entries if each.score is not None]
    _write_metrics(job, scored)
    log.info("%s", ", ".join(f"{each.method} {each.score:.2f}" for each in scored))


def _write_metrics(job: Job, entries: list[LeaderboardEntry]) -> None:
    metrics = {each.method: {"score": each.score, **each.figures} for each in entries}
    write_json(job.workspace.metrics(job.name, ".json"), metrics)
    scores = pd.DataFrame([(s.method, s.score) for s in entries], columns=["method", "score"])
    write_text(job.workspace.metrics(job.name, ".csv"), scores.to_csv(index=False))
