"""promote: lets the best fit candidate serve, unless the champion is better on the same rows."""

import logging
from datetime import UTC, datetime
from functools import partial

from crowdvoice.core.errors import RunFailedError
from crowdvoice.models.promotion import Standing, choose
from crowdvoice.models.storage import read_card
from crowdvoice.tasks.evaluate import Evaluation, measure_model
from crowdvoice.tasks.inputs import Job
from crowdvoice.tasks.outcome import attempt
from crowdvoice.tasks.registry import Decision, Registry
from crowdvoice.tasks.verdicts import Verdicts

log = logging.getLogger(__name__)


def run(job: Job) -> None:
    if not Verdicts.load(job.workspace).store_passed:
        raise RunFailedError("The store has not passed its checks. Run the check stage first.")
    folder, evaluation = job.workspace.registry(job.name), job.workspace.evaluation(job.name)
    attempt("promote", partial(_promote, job), folder, evaluation)


def _promote(job: Job) -> None:
    registry = Registry(job.workspace, job.name)
    candidates = Evaluation.load(job.workspace.evaluation(job.name)).candidates
    champion = _champion_standing(job, registry, candidates)
    choice = choose(job.capability, candidates, champion, job.options.champion)
    if choice.winner is None:
        refusals = "; ".join(f"{method}: {why}" for method, why in choice.refusals.items())
        raise RunFailedError(f"{choice.reason} ({refusals})")
    decision = Decision(
        time=datetime.now(UTC),
        champion=choice.winner,
        reason=choice.reason,
        previous=champion,
        candidates=candidates,
        refusals=choice.refusals,
        is_held_out=job.sides.is_held_out,
    )
    registry.record(decision, job.workspace.candidates(job.name) / choice.winner.method)
    log.info("%s serves: %s", choice.winner.method, choice.reason)


def _champion_standing(job: Job, registry: Registry, candidates: list[Standing]) -> Standing | None:
    folder = registry.champion_folder()
    if folder is None:
        return None
    same = (each for each in candidates if each.model_id == folder.name)
    card = read_card(folder)
    if card["encoder"] != job.settings.pipeline.encoder:
        fault = f"was trained with the encoder {card['encoder']}"
        return Standing(method=card["method"], model_id=folder.name, faults=[fault])
    standing = next(same, None) or measure_model(job, folder)
    misses_a_domain = not job.sides.training["domain"].isin(card["domains"]).all()
    return standing.model_copy(update={"misses_a_domain": misses_a_domain})
