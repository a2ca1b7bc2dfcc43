"""Empties DVC's cache of what is no longer wanted. The journal keeps every review meanwhile."""

import shutil
from pathlib import Path

from crowdvoice.core.disk import adjust_reserve
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.journal import Store
from crowdvoice.tasks.collect import require_locked_parts
from crowdvoice.tasks.maintenance import dvc_adapter
from crowdvoice.tasks.maintenance.git_history import has_commits


def shared_cache(workspace: Workspace) -> Path | None:
    """A cache outside the workspace may serve other projects too, so it is never emptied."""
    folder = dvc_adapter.cache_folder(workspace)
    return None if folder.is_relative_to(workspace.root) else folder


def drop_old_versions(workspace: Workspace, keep: int) -> int:
    """Keep the current data and that of the last commits, and count the bytes freed."""
    _get_ready(workspace)
    before = _size(folder := dvc_adapter.cache_folder(workspace))
    dvc_adapter.collect_garbage(workspace, keep if has_commits(workspace) else 0)
    return max(0, before - _size(folder))


def purge_cache(workspace: Workspace) -> None:
    """The current version stays only if every stage has run since the last change."""
    _get_ready(workspace)
    if dvc_adapter.is_up_to_date(workspace):
        dvc_adapter.collect_garbage(workspace, 0)
    elif (folder := dvc_adapter.cache_folder(workspace)).exists():
        shutil.rmtree(folder)


def _get_ready(workspace: Workspace) -> None:
    adjust_reserve(workspace)
    dvc_adapter.recover(workspace)
    require_locked_parts(workspace)
    Store(workspace).mirror(workspace.raw, workspace.journal_parts)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
