"""Keeps DVC's experiments out of the live workspace. They run in a temporary copy of it."""

import os
import subprocess
from pathlib import Path

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import replacing
from crowdvoice.core.workspace import Workspace

# DVC sets both for an experiment's stages. The root is the live one, in a temporary copy too.
EXPERIMENT_VARIABLE, ROOT_VARIABLE = "DVC_EXP_BASELINE_REV", "DVC_ROOT"
LIVE_PARAMS, REFUSED_PARAMS = "live_params.yaml", "refused_params.yaml"


class LiveExperimentError(UserError):
    """`dvc exp run` was started with neither --temp nor --queue."""


def is_experiment() -> bool:
    return EXPERIMENT_VARIABLE in os.environ and ROOT_VARIABLE in os.environ


def live_workspace(workspace: Workspace) -> Workspace:
    """The one that an experiment was started in, and otherwise this one."""
    return Workspace(Path(os.environ[ROOT_VARIABLE]).resolve()) if is_experiment() else workspace


def remember_settings(workspace: Workspace) -> None:
    """DVC writes an experiment's settings over params.yaml, and keeps no copy. Hold the lock."""
    if not is_experiment():
        _write(workspace.local / LIVE_PARAMS, workspace.params.read_bytes())


def require_safe_experiment(workspace: Workspace) -> None:
    """If this is an experiment, it must be in a copy, and the copy must know every decision."""
    if not is_experiment():
        return
    live = live_workspace(workspace)
    if live.root == workspace.root.resolve():
        raise LiveExperimentError(
            "This experiment would replace the live results and champions, so nothing was run. "
            f"Run it in a copy, with `dvc exp run --temp`. {_put_settings_back(live)}".rstrip()
        )
    # The copy has only what git tracks. Without the tombstones, it would train on forgotten text.
    for request in live.requests.glob("*.json"):
        if not (workspace.requests / request.name).exists():
            raise UserError(
                f"This experiment lacks {request.relative_to(live.root)}, which git does not "
                "track yet. Run `git add journal/requests`, and start it again."
            )


def _put_settings_back(workspace: Workspace) -> str:
    """Or the next scheduled run would publish the experiment. Says what was done."""
    copy, tried = workspace.local / LIVE_PARAMS, workspace.params.read_bytes()
    if copy.exists():
        live, when = copy.read_bytes(), "at the last run"
    else:
        # A clone that has not run yet. An experiment cannot start without a commit.
        command = "git", "show", "HEAD:./params.yaml"
        live = subprocess.run(command, cwd=workspace.root, capture_output=True).stdout
        when = "in the last commit"
    if not live:
        return "Take the experiment's settings out of params.yaml before the next run."
    if live == tried:
        return ""
    _write(workspace.local / REFUSED_PARAMS, tried)
    _write(workspace.params, live)
    return (
        f"params.yaml is back as it was {when}. The experiment's version, with any edits that "
        f"you made since, is in {workspace.local / REFUSED_PARAMS}."
    )


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
