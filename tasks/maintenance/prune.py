"""Empties DVC's cache of what is no longer wanted. The journal keeps every review meanwhile."""

import shutil
from pathlib import Path
from typing import Any

from dvc.scm import NoSCM

from crowdvoice.core.disk import adjust_reserve
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.journal import Store
from crowdvoice.tasks.collect import require_locked_parts
from crowdvoice.tasks.maintenance.dvc_adapter import clear_stage_locks, open_repo


def shared_cache(workspace: Workspace) -> Path | None:
    """A cache outside the workspace may serve other projects too, so it is never emptied."""
    with open_repo(workspace) as repo:
        folder = _cache_folder(repo)
    return None if folder.is_relative_to(workspace.root) else folder


def drop_old_versions(workspace: Workspace, keep: int) -> int:
    """Keep the current data and that of the last commits, and count the bytes freed."""
    _get_ready(workspace)
    with open_repo(workspace) as repo:
        before = _size(folder := _cache_folder(repo))
        has_commits = not (isinstance(repo.scm, NoSCM) or repo.scm.no_commits)
        repo.gc(workspace=True, force=True, **{"rev": "HEAD", "num": keep} if has_commits else {})
        # The run cache only points at data, and DVC never trims it.
        shutil.rmtree(repo.stage_cache.cache_dir, ignore_errors=True)
    return max(0, before - _size(folder))


def purge_cache(workspace: Workspace) -> None:
    """The current version stays only if every stage has run since the last change."""
    _get_ready(workspace)
    with open_repo(workspace) as repo:
        if not repo.status():
            repo.gc(workspace=True, force=True)
        elif _cache_folder(repo).exists():
            shutil.rmtree(_cache_folder(repo))


def _get_ready(workspace: Workspace) -> None:
    adjust_reserve(workspace)
    clear_stage_locks(workspace)
    require_locked_parts(workspace)
    Store(workspace).mirror(workspace.raw, workspace.journal_parts)


def _cache_folder(repo: Any) -> Path:
    return Path(repo.cache.local_cache_dir)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
