"""train: fits every listed method of a capability, each within its step budget."""

import logging
import re
from functools import cache, partial
from pathlib import Path

import pandas as pd

from crowdvoice.core.files import read_json, write_json, write_text
from crowdvoice.core.hashing import hash_files, hash_values
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.model import fit_model, separate_labelled
from crowdvoice.models.persistence import save_model
from crowdvoice.models.training.checkpoints import SavedProgress
from crowdvoice.models.training.context import Context, LossPoint, StepBudget
from crowdvoice.tasks.embed import load_students, load_vectors, settled_encoder
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.outcome import (
    Outcome,
    Unsupported,
    attempt,
    explain,
    raise_outside_cause,
)
from crowdvoice.tasks.storage.code_hashes import capability_code, code_hash
from crowdvoice.tasks.storage.registry import Registry

log = logging.getLogger(__name__)

# Each method that was tried, with its error if it could not be trained, and those that had a trial.
ATTEMPTS_FILE = "attempts.json"
LOSS_DECIMALS = 5


def run(job: Job) -> None:
    # DVC wants the folder even of a capability that has no loss curve.
    job.workspace.losses(job.name).mkdir(parents=True, exist_ok=True)
    folder = job.workspace.candidates(job.name)
    embedded = [job.workspace.embeddings] if Outcome.find(job.workspace.embeddings) else []
    needed = [each.folder for each in job.need_registries]
    attempt(job, "train", partial(_train, job), folder, *embedded, *needed)
    # What a failed training had done so far serves the next try.
    if Outcome.load(folder).state != "failed":
        SavedProgress(job.workspace.progress(job.name)).clear()


def _train(job: Job) -> None:
    capability, pipeline = job.capability, job.settings.pipeline
    rows = job.sides.training
    request = job.snapshot_request(rows)
    if reason := capability.why_unsupported(rows, request):
        raise Unsupported(reason)
    labelled, unlabelled = separate_labelled(capability, rows)
    new_context = partial(
        Context,
        request,
        vectors=cache(partial(load_vectors, job.workspace)),
        seed=pipeline.seed,
        encoder=settled_encoder(job.workspace),
        students=cache(partial(load_students, job.workspace)),
        teacher=pipeline.embed.teacher,
    )
    registry = Registry(job.workspace, job.name)
    folder = job.workspace.candidates(job.name)
    basis = _hash_inputs(job)

    errors: dict[str, str | None] = {}
    trials = []
    wanted = {*job.options.methods, job.options.champion, capability.baseline}
    for name in filter(wanted.__contains__, capability.methods):
        limit = pipeline.training.max_steps
        if not _may_serve(job, name, is_outranked=None in errors.values()):
            limit = min(limit, pipeline.training.trial_steps)
        budget = StepBudget(limit)
        settings = job.settings.capabilities[job.name].methods.get(name)
        progress = job.workspace.progress(job.name) / hash_values(basis, name, settings, limit)
        context = new_context(budget=budget, progress=SavedProgress(progress))
        previous = registry.usable_champion(name)
        try:
            model = fit_model(capability, name, labelled, unlabelled, context, settings, previous)
        except Exception as error:
            if not isinstance(error, UnsuitableError):
                raise_outside_cause(error)
            errors[name] = explain(error)
            log.warning("%s could not be trained: %s", name, errors[name])
        else:
            errors[name] = None
            if budget.cut_short and limit < pipeline.training.max_steps:
                trials.append(name)
            save_model(model, folder / name)
            write_losses(job.workspace.losses(job.name), name, budget.losses)
    forgettings = read_json(job.workspace.snapshot / "snapshot.json")["forgettings"]
    attempts = {"errors": errors, "trials": trials, "forgettings": forgettings}
    write_json(folder / ATTEMPTS_FILE, attempts)
    log.info("trained %s", ", ".join(name for name, error in errors.items() if not error))


def _may_serve(job: Job, method: str, is_outranked: bool) -> bool:
    """With no references, promotion follows the order of the benchmarks, whatever the scores."""
    if job.options.champion:
        return method == job.options.champion
    return not is_outranked or job.capability.has_references(job.sides.test)


def _hash_inputs(job: Job) -> str:
    """Saved progress is good only for the same rows, vectors, settings and code."""
    folders = job.workspace.snapshot, job.workspace.embeddings
    found = (path for folder in folders for path in sorted(folder.rglob("*")))
    files = hash_files(path for path in found if path.is_file())
    pipeline = job.settings.pipeline
    shared = pipeline.seed, pipeline.encoder, pipeline.training, job.options.for_prediction()
    needed = [each.champion() for each in job.need_registries]
    return hash_values(files, shared, needed, code_hash(*capability_code(job.capability)))


def write_losses(folder: Path, method: str, points: list[LossPoint]) -> None:
    """A file for each loop and side, since a stage's plot draws one column."""
    curves = pd.DataFrame(points, columns=list(LossPoint._fields))
    by_side = curves.melt(["loop", "step"], var_name="side", value_name="loss").dropna()
    for (loop, side), curve in by_side.groupby(["loop", "side"]):
        name = re.sub(r"\W+", "-", f"{method} {loop} {side}".lower())
        rows = curve[["step", "loss"]].astype({"loss": float}).round(LOSS_DECIMALS)
        write_text(folder / f"{name}.csv", rows.to_csv(index=False))
