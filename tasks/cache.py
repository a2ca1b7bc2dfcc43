"""Empties DVC's cache of what is no longer wanted. The journal keeps every review meanwhile."""

import shutil
from pathlib import Path
from typing import Any

from dvc.repo import Repo

from crowdvoice.core.store import Store
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.collect import require_locked_parts


def shared_cache(workspace: Workspace) -> Path | None:
    """A cache outside the workspace may serve other projects too, so it is never emptied."""
    with Repo(str(workspace.root)) as repo:
        folder = _cache_folder(repo)
    return None if folder.is_relative_to(workspace.root) else folder


def drop_old_versions(workspace: Workspace, keep: int) -> int:
    """Keep the current data and that of the last commits, and count the bytes freed."""
    _secure_parts(workspace)
    with Repo(str(workspace.root), _wait_for_lock=True) as repo:
        before = _size(folder := _cache_folder(repo))
        commits = {} if repo.scm.no_commits else {"rev": "HEAD", "num": keep}
        repo.gc(workspace=True, force=True, **commits)
        # The run cache only points at data, and DVC never trims it.
        shutil.rmtree(repo.stage_cache.cache_dir, ignore_errors=True)
    return before - _size(folder)


def purge_cache(workspace: Workspace) -> None:
    """The current version stays only if every stage has run since the last change."""
    _secure_parts(workspace)
    with Repo(str(workspace.root), _wait_for_lock=True) as repo:
        if not repo.status():
            repo.gc(workspace=True, force=True)
        elif _cache_folder(repo).exists():
            shutil.rmtree(_cache_folder(repo))


def remote_names(workspace: Workspace) -> list[str]:
    with Repo(str(workspace.root)) as repo:
        return list(repo.config["remote"])


def _secure_parts(workspace: Workspace) -> None:
    require_locked_parts(workspace)
    Store(workspace).mirror(workspace.raw, workspace.journal_parts)


def _cache_folder(repo: Any) -> Path:
    return Path(repo.cache.local_cache_dir)


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
