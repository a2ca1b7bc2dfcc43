"""promote: lets the best fit candidate serve, unless the champion is better on the same rows."""

import logging
from datetime import UTC, datetime
from functools import partial

from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.hashing import hash_values
from crowdvoice.models.encoders.pretrained import ChangedFolderError
from crowdvoice.models.persistence import read_card
from crowdvoice.models.promotion import Choice, LeaderboardEntry, choose
from crowdvoice.store.tombstones import Tombstones, predates_forgetting
from crowdvoice.tasks.embed import settled_encoder
from crowdvoice.tasks.evaluate import Evaluation, measure_model
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.outcome import UnfitChampionError, attempt
from crowdvoice.tasks.storage.registry import HELD, Decision, Registry
from crowdvoice.tasks.train import ATTEMPTS_FILE
from crowdvoice.tasks.validation.verdicts import Verdicts

log = logging.getLogger(__name__)


def run(job: Job) -> None:
    if not Verdicts.load(job.workspace).store_passed:
        raise RunFailedError("The store has not passed its checks. Run the check stage first.")
    registry = Registry(job.workspace, job.name)
    forgettings = Tombstones.load(job.workspace).forgettings
    work = partial(_promote, job, registry, forgettings)
    attempt(job, "promote", work, registry.folder, job.workspace.evaluation(job.name))
    registry.tidy(forgettings)


def _promote(job: Job, registry: Registry, forgettings: int) -> None:
    if predates_forgetting(job.workspace, job.workspace.candidates(job.name) / ATTEMPTS_FILE):
        raise RunFailedError("the candidates were trained on reviews that are now forgotten")
    candidates = Evaluation.load(job.workspace.evaluation(job.name)).candidates
    held, latest = registry.held(), registry.latest()
    basis = hash_values(candidates, job.options.champion, held and held.model_id, forgettings)
    if latest and latest.basis == basis:
        log.info("%s stays: the candidates are the same", latest.champion.method)
        return
    champion = _champion_entry(job, registry, candidates, forgettings)
    if held and champion:
        choice = _hold(champion, candidates)
    else:
        choice = choose(job.capability, candidates, champion, job.options.champion)
    if choice.winner is None:
        refusals = "; ".join(f"{method}: {why}" for method, why in choice.refusals.items())
        breaks_a_promise = champion and champion.faults and champion.score is not None
        failure = UnfitChampionError if breaks_a_promise else RunFailedError
        raise failure(f"{choice.reason} ({refusals})")
    decision = Decision(
        time=datetime.now(UTC),
        champion=choice.winner,
        reason=choice.reason,
        previous=champion,
        candidates=candidates,
        refusals=choice.refusals,
        is_held_out=job.sides.is_held_out,
        basis=basis,
        forgettings=forgettings,
        is_rollback=choice.reason == HELD,
    )
    registry.record(decision, job.workspace.candidates(job.name) / choice.winner.method)
    log.info("%s serves: %s", choice.winner.method, choice.reason)


def _hold(held: LeaderboardEntry, candidates: list[LeaderboardEntry]) -> Choice:
    if held.faults:
        why = "the held model is not fit to serve; `crowdvoice rollback --release` lets it go"
        return Choice(None, why, {held.method: "; ".join(held.faults)})
    others = [each.method for each in candidates if each.model_id != held.model_id]
    return Choice(held, HELD, dict.fromkeys(others, "waits for the rollback's release"))


def _champion_entry(
    job: Job, registry: Registry, candidates: list[LeaderboardEntry], forgettings: int
) -> LeaderboardEntry | None:
    folder, latest = registry.champion_folder(), registry.latest()
    if folder is None or latest is None:
        return None
    same = (each for each in candidates if each.model_id == folder.name)
    card = read_card(folder)
    unfit = partial(LeaderboardEntry, method=card["method"], model_id=folder.name)
    if latest.forgettings < forgettings:
        return unfit(faults=["may have been trained on reviews that are now forgotten"])
    if card["encoder"] != settled_encoder(job.workspace) and not registry.held():
        return unfit(faults=[f"was trained with the encoder {card['encoder']}"])
    try:
        entry = next(same, None) or measure_model(job, folder)
    except ChangedFolderError as error:
        return unfit(faults=[str(error)])
    misses_a_domain = not job.sides.training["domain"].isin(card["domains"]).all()
    return entry.model_copy(update={"misses_a_domain": misses_a_domain})
