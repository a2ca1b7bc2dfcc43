"""Runs one stage by name, as dvc.yaml's commands do. A stage's module is imported only then."""

from importlib import import_module

from crowdvoice.core.disk import require_space
from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES, find_capability
from crowdvoice.tasks.collect import is_collected
from crowdvoice.tasks.inputs import Job
from crowdvoice.tasks.outcome import Outcome
from crowdvoice.tasks.settings import load_settings
from crowdvoice.tasks.snapshot import why_retraining_is_due

CAPABILITY_STAGES = ("train", "evaluate", "promote", "score")
STAGES = ("collect", "check", "prepare", "snapshot", "embed", *CAPABILITY_STAGES, "publish")


def run_stage(
    workspace: Workspace, stage: str, capability: str | None = None, failure: str | None = None
) -> None:
    """Given a `failure`, a capability's stage only records it, so that the others go on."""
    if stage not in STAGES:
        raise UserError(f"There is no stage {stage!r}. {suggest(stage, STAGES)}")
    if (stage in CAPABILITY_STAGES) != (capability is not None):
        raise UserError(f"Name a capability after {', '.join(CAPABILITY_STAGES)}, and only there.")
    settings = load_settings(workspace.params)
    module = import_module(f"crowdvoice.tasks.{stage}")
    with workspace.lock():
        require_space(workspace)
        if capability is None:
            module.run(workspace, settings)
        else:
            module.run(Job(workspace, settings, find_capability(capability), failure))
            # A method that ran out of room would otherwise be recorded as a bad one.
            require_space(workspace)


def must_rerun(workspace: Workspace, dvc_stage: str, is_refresh: bool = False) -> bool:
    """Whether a stage has work that DVC cannot see: a missed part, growth put off, a failure."""
    if dvc_stage == "collect":
        return not is_collected(workspace)
    if dvc_stage == "snapshot":
        return not is_refresh and why_retraining_is_due(workspace) is not None
    return own_failure(workspace, dvc_stage) is not None


def is_capability_stage(dvc_stage: str) -> bool:
    stage, _, capability = dvc_stage.partition("@")
    return stage in CAPABILITY_STAGES and capability in CAPABILITIES


def stage_outcome(workspace: Workspace, dvc_stage: str) -> Outcome | None:
    """How a capability's stage last ended, or one before it that halted."""
    if not is_capability_stage(dvc_stage):
        return None
    stage, _, capability = dvc_stage.partition("@")
    folders = workspace.candidates, workspace.evaluation, workspace.registry, workspace.scores
    return Outcome.find(folders[CAPABILITY_STAGES.index(stage)](capability))


def own_failure(workspace: Workspace, dvc_stage: str) -> str | None:
    """Why a capability failed in this very stage, when it last ran."""
    outcome = stage_outcome(workspace, dvc_stage)
    is_own = outcome and outcome.state == "failed" and dvc_stage.startswith(f"{outcome.stage}@")
    return outcome.reason if outcome and is_own else None
