"""train: fits every listed method of a capability, each within its step budget."""

import logging
from functools import cache, partial

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import write_json
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.model import fit_model, separate_labelled
from crowdvoice.models.storage import save_model
from crowdvoice.models.training import Context, StepBudget
from crowdvoice.tasks.embed import load_vectors
from crowdvoice.tasks.inputs import Job
from crowdvoice.tasks.outcome import Unsupported, attempt, explain
from crowdvoice.tasks.registry import Registry

log = logging.getLogger(__name__)

# Each method that was tried, with its error if it could not be trained.
ATTEMPTS_FILE = "attempts.json"


def run(job: Job) -> None:
    attempt("train", partial(_train, job), job.workspace.candidates(job.name), *job.need_folders)


def _train(job: Job) -> None:
    capability, pipeline = job.capability, job.settings.pipeline
    rows = job.sides.training
    if reason := capability.why_unsupported(rows):
        raise Unsupported(reason)
    labelled, unlabelled = separate_labelled(capability, rows)
    request = job.request(rows)
    vectors = cache(partial(load_vectors, job.workspace))
    previous = Registry(job.workspace, job.name).usable_champion()
    folder = job.workspace.candidates(job.name)

    errors: dict[str, str | None] = {}
    wanted = [*job.options.methods, job.options.champion, capability.baseline]
    for name in dict.fromkeys(filter(None, wanted)):
        budget = StepBudget(pipeline.training.max_steps)
        context = Context(request, vectors, pipeline.seed, budget, pipeline.encoder)
        settings = job.settings.capabilities[job.name].methods.get(name)
        try:
            model = fit_model(capability, name, labelled, unlabelled, context, settings, previous)
        except Exception as error:
            if isinstance(error, UserError) and not isinstance(error, UnsuitableError):
                raise
            errors[name] = explain(error)
            log.warning("%s could not be trained: %s", name, errors[name])
        else:
            errors[name] = None
            save_model(model, folder / name)
    write_json(folder / ATTEMPTS_FILE, {"errors": errors})
    log.info("trained %s", ", ".join(name for name, error in errors.items() if not error))
