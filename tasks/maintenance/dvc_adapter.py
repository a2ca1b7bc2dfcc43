"""Opens a workspace's DVC repository."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crowdvoice.core.errors import UserError
from crowdvoice.core.workspace import Workspace


@contextmanager
def open_repo(workspace: Workspace) -> Iterator[Any]:
    """It waits for DVC's own lock, where DVC would give up after three seconds."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.WARNING)
    try:
        with Repo(str(workspace.root), _wait_for_lock=True) as repo:
            yield repo
    except DvcException as error:
        raise UserError(f"DVC cannot read {workspace.root}: {error}") from None


def remote_names(workspace: Workspace) -> list[str]:
    with open_repo(workspace) as repo:
        return list(repo.config["remote"])


def clear_stage_locks(workspace: Workspace) -> None:
    """After a kill or a full disk the file may be half written, or name a reused process id."""
    (workspace.root / ".dvc" / "tmp" / "rwlock").unlink(missing_ok=True)
