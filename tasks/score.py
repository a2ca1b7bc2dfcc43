"""score: the champion predicts for each unit whose reviews, settings, code or model changed."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_values
from crowdvoice.models.persistence import SavedModel, model_id, read_card, save_model
from crowdvoice.store.tombstones import Tombstones, predates_forgetting
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.outcome import Outcome, attempt
from crowdvoice.tasks.scoring.by_item import score_items
from crowdvoice.tasks.scoring.by_review import score_reviews
from crowdvoice.tasks.scoring.catching_up import caught_up
from crowdvoice.tasks.scoring.predictor import Predictor
from crowdvoice.tasks.storage.code_hashes import capability_code, code_hash
from crowdvoice.tasks.storage.provenance import provenance
from crowdvoice.tasks.storage.registry import CARD, CAUGHT_UP, Registry
from crowdvoice.tasks.storage.scores import Scores


def run(job: Job) -> None:
    registry, folder = Registry(job.workspace, job.name), job.workspace.scores(job.name)
    promotion, before = Outcome.load(registry.folder), job.need_folders
    # A failure to train, evaluate or promote leaves the champion as good as it was.
    if (
        promotion.state != "failed"
        or promotion.bars_champion
        or not registry.has_servable_champion()
    ):
        before = [registry.folder, *before]
    # Even if this stage fails, which would otherwise keep them.
    if predates_forgetting(job.workspace, folder / CARD):
        shutil.rmtree(folder, ignore_errors=True)
    # Two stages run at a time, and BLAS's threads would spin on each other's cores.
    with threadpool_limits(1, "blas"):
        attempt(job, "score", partial(_score, job), folder, *before)


def _score(job: Job) -> None:
    registry = Registry(job.workspace, job.name)
    champion, serving = registry.champion_folder(), registry.serving_folder()
    assert champion is not None and serving is not None
    own_copy = job.workspace.scores(job.name) / CAUGHT_UP
    if serving == champion:
        shutil.rmtree(own_copy, ignore_errors=True)
    if model := caught_up(job, serving):
        with replacing_folders(job.workspace.scratch, own_copy) as [aside]:
            save_model(model, aside)
            _write_scores(job, champion, aside)
    else:
        _write_scores(job, champion, serving)


def _write_scores(job: Job, champion: Path, model: Path) -> None:
    card: dict[str, Any] = {"model": champion.name, "options": job.options.for_prediction()}
    if model != champion:
        card[CAUGHT_UP] = model_id(model)
    code = [*capability_code(job.capability), "crowdvoice/core"]
    needs = [Scores(job.workspace, need).version for need in job.capability.needs]
    own_code = code_hash(*code, "tasks/scoring", "tasks/storage/scores.py")
    card["basis"] = hash_values(card, needs, own_code)

    score = score_reviews if job.capability.unit == "review" else score_items
    files = score(job, Predictor(SavedModel.read(model)), card["basis"])

    made_from = provenance(job.workspace, job.settings, ["encoder", job.name], card["model"], code)
    card |= {"facts": read_card(model)["facts"], "made_from": made_from}
    card["forgettings"] = Tombstones.load(job.workspace).forgettings
    Scores(job.workspace, job.name).commit(card, files)
