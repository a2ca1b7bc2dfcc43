"""Records a run in git, and sends it to the remotes."""

import os
import subprocess
from datetime import datetime

from crowdvoice.core.addresses import missing_driver
from crowdvoice.core.errors import CrowdvoiceError, TransientError, UserError
from crowdvoice.core.messages import without_credentials
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.salts import COMMITTED_SALT
from crowdvoice.tasks.maintenance.dvc_adapter import push, remote_names
from crowdvoice.tasks.maintenance.dvc_yaml import CODE_FILE, RELEASED_GRAPH
from crowdvoice.tasks.maintenance.upgrade import DEPLOYMENTS_FILE

# Only these, so that an inbox, a file of secrets or the owner's own work never gets in.
RECORDED = [
    *("params.yaml", "dvc.yaml", "dvc.lock", CODE_FILE, RELEASED_GRAPH, DEPLOYMENTS_FILE),
    *(".gitignore", ".dvcignore", ".dvc/.gitignore", ".dvc/config"),
    *("journal/.dvcignore", "journal/format.json", "journal/salt.sha256"),
    # The upgrade has moved it away, so only its removal is committed.
    COMMITTED_SALT,
    *("journal/parts/.gitkeep", "journal/parts/collected"),
    *("journal/requests/*", "data/.gitignore", "data/*/.gitignore", "data/metrics/*"),
]
GIT_ENVIRONMENT = {
    **{f"GIT_{role}_NAME": "crowdvoice" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "crowdvoice@localhost" for role in ("AUTHOR", "COMMITTER")},
    "GIT_TERMINAL_PROMPT": "0",
}
GIT = [
    # Git's own housekeeping ends before the run does.
    *("git", "-c", "gc.autoDetach=false", "-c", "commit.gpgSign=false"),
    # A new workspace has no commit with which its owner could have set an upstream.
    *("-c", "push.autoSetupRemote=true"),
]


def initialise_git(workspace: Workspace) -> None:
    if not (workspace.root / ".git").exists():
        _git(workspace, "init")


def has_commits(workspace: Workspace) -> bool:
    verify = "git", "rev-parse", "--verify", "HEAD"
    return not subprocess.run(verify, cwd=workspace.root, capture_output=True).returncode


def commit_run(workspace: Workspace, message: str) -> str | None:
    """The new commit's hash, or None if the run changed nothing."""
    if not (workspace.root / CODE_FILE).exists():
        raise UserError("history.commit needs a workspace of its own. Make one with `init`.")
    listing = "ls-files", "--cached", "--others", "--exclude-standard", "-z", "--", *RECORDED
    paths = _git(workspace, *listing).strip("\0").split("\0")
    if not _git(workspace, "status", "--porcelain", "--", *paths):
        return None
    _git(workspace, "add", "--", *paths)
    _git(workspace, "commit", "--message", message, "--", *paths)
    return _git(workspace, "rev-parse", "--short", "HEAD")


def push_data(workspace: Workspace) -> str:
    if not remote_names(workspace):
        raise UserError(
            "history.push needs a remote. Add one: `dvc remote add --default NAME URL`."
        )
    try:
        return push(workspace)
    except UserError as error:
        if "requires 'dvc-s3'" in str(error):
            raise UserError(
                f"DVC's S3 remote needs a driver. {missing_driver('s3', error)}"
            ) from None
        raise TransientError(error) from None


def push_commits(workspace: Workspace) -> None:
    if not _git(workspace, "remote"):
        raise UserError("history.push_git needs a remote. Add one: `git remote add origin URL`.")
    _call(workspace, TransientError, *GIT, "push")


def remove_git_locks(workspace: Workspace, since: datetime) -> None:
    """Those that a run left when it was killed. Git would refuse every later commit."""
    git = workspace.root / ".git"
    for path in (*git.glob("*.lock"), *git.glob("refs/**/*.lock")):
        if path.stat().st_mtime >= since.timestamp():
            path.unlink()


def _git(workspace: Workspace, *words: str) -> str:
    return _call(workspace, UserError, *GIT, *words)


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
