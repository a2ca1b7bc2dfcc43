"""Records a run in git, and sends it to the remotes."""

import os
import subprocess
import sys
from datetime import datetime
from pathlib import Path

from crowdvoice.core.errors import CrowdvoiceError, TransientError, UserError
from crowdvoice.core.wording import without_credentials
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.cache import remote_names
from crowdvoice.tasks.graph import CODE_FILE, RELEASED_GRAPH
from crowdvoice.tasks.upgrade import DEPLOYMENTS_FILE

# Only these, so that an inbox, a file of secrets or the owner's own work never gets in.
RECORDED = [
    *("params.yaml", "dvc.yaml", "dvc.lock", CODE_FILE, RELEASED_GRAPH, DEPLOYMENTS_FILE),
    *(".gitignore", ".dvcignore", ".dvc/.gitignore", ".dvc/config"),
    *("journal/.dvcignore", "journal/format.json", "journal/salt"),
    *("journal/parts/.gitkeep", "journal/parts/collected"),
    *("journal/requests/*", "data/.gitignore", "data/*/.gitignore", "data/metrics/*"),
]
GIT_ENVIRONMENT = {
    **{f"GIT_{role}_NAME": "crowdvoice" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "crowdvoice@localhost" for role in ("AUTHOR", "COMMITTER")},
    "GIT_TERMINAL_PROMPT": "0",
}
# Git's own housekeeping ends before the run does.
GIT = "git", "-c", "gc.autoDetach=false", "-c", "commit.gpgSign=false"


def commit_run(workspace: Workspace, message: str) -> str | None:
    """The new commit's hash, or None if the run changed nothing."""
    if not (workspace.root / CODE_FILE).exists():
        raise UserError("history.commit needs a workspace of its own. Make one with `init`.")
    listing = "ls-files", "--cached", "--others", "--exclude-standard", "-z", "--", *RECORDED
    paths = _call(workspace, UserError, *GIT, *listing).strip("\0").split("\0")
    if not _call(workspace, UserError, *GIT, "status", "--porcelain", "--", *paths):
        return None
    _call(workspace, UserError, *GIT, "add", "--", *paths)
    _call(workspace, UserError, *GIT, "commit", "--message", message, "--", *paths)
    return _call(workspace, UserError, *GIT, "rev-parse", "--short", "HEAD")


def push_data(workspace: Workspace) -> str:
    if not remote_names(workspace):
        raise UserError(
            "history.push needs a remote. Add one: `dvc remote add --default NAME URL`."
        )
    dvc = sys.executable, "-P", "-m", "dvc", "--wait-for-lock"
    return _call(workspace, TransientError, *dvc, "push", "--no-run-cache")


def push_commits(workspace: Workspace) -> None:
    _call(workspace, TransientError, *GIT, "push")


def remove_git_locks(workspace: Workspace, since: datetime) -> None:
    """Those that a run left when it was killed. Git would refuse every later commit."""
    git = workspace.root / ".git"
    locks: list[Path] = [*git.glob("*.lock"), *git.glob("refs/**/*.lock")]
    for path in locks:
        if path.stat().st_mtime >= since.timestamp():
            path.unlink()


def _call(workspace: Workspace, failure: type[CrowdvoiceError], *command: str) -> str:
    done = subprocess.run(
        command,
        cwd=workspace.root,
        env={**GIT_ENVIRONMENT, **os.environ},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise failure(without_credentials(" ".join((done.stderr or done.stdout).split())))
    return done.stdout.strip()
