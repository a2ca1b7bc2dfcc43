"""Runs one stage by name, as dvc.yaml's commands do. A stage's module is imported only then."""

from contextlib import suppress
from importlib import import_module

from crowdvoice.config.params import load_settings
from crowdvoice.core.disk import require_space
from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES, find_capability
from crowdvoice.tasks.collect import is_collected
from crowdvoice.tasks.execution.experiments import (
    LiveExperimentError,
    remember_settings,
    require_safe_experiment,
)
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.outcome import Outcome, StaleResultsError
from crowdvoice.tasks.snapshot import why_retraining_is_due
from crowdvoice.tasks.storage.capability_status import capability_statuses

CAPABILITY_STAGES = ("train", "evaluate", "promote", "score")
STAGES = ("collect", "check", "prepare", "snapshot", "embed", *CAPABILITY_STAGES, "publish")


def run_stage(
    workspace: Workspace, stage: str, capability: str | None = None, failure: str | None = None
) -> None:
    """Given a `failure`, a stage that `passes_failure_on` only records it."""
    if stage not in STAGES:
        raise UserError(f"There is no stage {stage!r}. {suggest(stage, STAGES)}")
    if (stage in CAPABILITY_STAGES) != (capability is not None):
        raise UserError(f"Name a capability after {', '.join(CAPABILITY_STAGES)}, and only there.")
    try:
        require_safe_experiment(workspace)
    except LiveExperimentError:
        _publish_again(workspace)
        raise
    settings = load_settings(workspace.params)
    module = import_module(f"crowdvoice.tasks.{stage}")
    with workspace.lock():
        require_space(workspace)
        remember_settings(workspace)
        if stage == "embed" and failure:
            Outcome(state="failed", stage=stage, reason=failure).save(workspace.embeddings)
        elif capability is None:
            module.run(workspace, settings)
        else:
            module.run(Job(workspace, settings, find_capability(capability), failure))
            # A method that ran out of room would otherwise be recorded as a bad one.
            require_space(workspace)


def _publish_again(workspace: Workspace) -> None:
    """An experiment begins by checking out dvc.lock, which lacks what a failed run published."""
    if any(each["state"] == "failed" for each in capability_statuses(workspace).values()):
        from crowdvoice.tasks import publish

        with workspace.lock(), suppress(StaleResultsError):
            publish.run(workspace, load_settings(workspace.params))


def must_rerun(workspace: Workspace, dvc_stage: str, is_refresh: bool = False) -> bool:
    """Whether a stage has work that DVC cannot see: a missed part, growth put off, a failure."""
    if dvc_stage == "collect":
        return not is_collected(workspace)
    if dvc_stage == "snapshot":
        return not is_refresh and why_retraining_is_due(workspace) is not None
    return own_failure(workspace, dvc_stage) is not None


def passes_failure_on(dvc_stage: str) -> bool:
    """Whether the run goes on without it. Champions carry their vectors, and need no embed."""
    stage, _, capability = dvc_stage.partition("@")
    return dvc_stage == "embed" or (stage in CAPABILITY_STAGES and capability in CAPABILITIES)


def stage_outcome(workspace: Workspace, dvc_stage: str) -> Outcome | None:
    """How such a stage last ended, or one before it that halted."""
    if not passes_failure_on(dvc_stage):
        return None
    if dvc_stage == "embed":
        return Outcome.find(workspace.embeddings)
    stage, _, capability = dvc_stage.partition("@")
    folders = workspace.candidates, workspace.evaluation, workspace.registry, workspace.scores
    return Outcome.find(folders[CAPABILITY_STAGES.index(stage)](capability))


def own_failure(workspace: Workspace, dvc_stage: str) -> str | None:
    """Why this very stage failed, when it last ran."""
    outcome = stage_outcome(workspace, dvc_stage)
    is_own = outcome and outcome.state == "failed" and outcome.stage == dvc_stage.partition("@")[0]
    return outcome.reason if outcome and is_own else None
