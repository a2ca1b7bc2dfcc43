"""A full disk: noticed before it does harm, with room held back to record that."""

import shutil

from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.workspace import Workspace

MEGABYTE = 2**20
LEAST_FREE_BYTES = 16 * MEGABYTE
RESERVE_BYTES = MEGABYTE


class DiskFullError(RunFailedError):
    """No stage can succeed, so none is tried again."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            f"The disk of {workspace.root} is full. No review is lost, and the published results "
            "stand. Free some space, with `crowdvoice prune` for one, and run again."
        )


def is_full(workspace: Workspace) -> bool:
    folders = [workspace.root, workspace.root / "data"]
    return any(shutil.disk_usage(each).free < LEAST_FREE_BYTES for each in folders if each.exists())


def require_space(workspace: Workspace) -> None:
    if is_full(workspace):
        raise DiskFullError(workspace)


def adjust_reserve(workspace: Workspace) -> None:
    """Hold a file while there is room, and give it up when there is none."""
    reserve = workspace.local / "reserve"
    if is_full(workspace):
        reserve.unlink(missing_ok=True)
    elif not reserve.exists():
        workspace.local.mkdir(exist_ok=True)
        reserve.write_bytes(bytes(RESERVE_BYTES))
