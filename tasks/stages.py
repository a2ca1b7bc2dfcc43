"""Runs one stage by name, as dvc.yaml's commands do. A stage's module is imported only then."""

from importlib import import_module

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import find_capability
from crowdvoice.tasks.collect import is_collected
from crowdvoice.tasks.inputs import Job
from crowdvoice.tasks.outcome import Outcome
from crowdvoice.tasks.settings import load_settings

CAPABILITY_STAGES = ("train", "evaluate", "promote", "score")
STAGES = ("collect", "check", "prepare", "snapshot", "embed", *CAPABILITY_STAGES, "publish")


def run_stage(workspace: Workspace, stage: str, capability: str | None = None) -> None:
    if stage not in STAGES:
        raise UserError(f"There is no stage {stage!r}. {suggest(stage, STAGES)}")
    if (stage in CAPABILITY_STAGES) != (capability is not None):
        raise UserError(f"Name a capability after {', '.join(CAPABILITY_STAGES)}, and only there.")
    settings = load_settings(workspace.params)
    module = import_module(f"crowdvoice.tasks.{stage}")
    with workspace.lock():
        if capability is None:
            module.run(workspace, settings)
        else:
            module.run(Job(workspace, settings, find_capability(capability)))


def must_rerun(workspace: Workspace, dvc_stage: str) -> bool:
    """Whether a stage has work left that DVC cannot see: a missed part, or a failure to retry."""
    stage, _, capability = dvc_stage.partition("@")
    if stage == "collect":
        return not is_collected(workspace)
    if stage in CAPABILITY_STAGES:
        outcome = Outcome.find(workspace.scores(capability))
        return outcome is not None and outcome.state == "failed"
    return False
