"""collect: makes data/raw and the journal hold the same parts, so neither has the only copy."""

import json
import logging
import os
from pathlib import Path
from typing import Any

from crowdvoice.core.errors import RunFailedError, UserError
from crowdvoice.core.sources import Source
from crowdvoice.core.store import KINDS, Store
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.records import has_crawled
from crowdvoice.crawlers.runner import crawl_sources
from crowdvoice.tasks.settings import Settings, read_yaml

log = logging.getLogger(__name__)

# Set by the flow, which crawls in a task of its own.
NO_CRAWL_VARIABLE = "CROWDVOICE_NO_CRAWL"


def run(workspace: Workspace, settings: Settings) -> None:
    require_locked_parts(workspace)
    if not os.environ.get(NO_CRAWL_VARIABLE):
        _crawl_new_sources(workspace, settings.pipeline.sources)
    store = Store(workspace)
    store.mirror(workspace.raw, workspace.journal_parts)
    copied = store.mirror(workspace.journal_parts, workspace.raw)
    log.info("parts: %d, of which %d new", len(_all_parts(store)), copied)


def is_collected(workspace: Workspace) -> bool:
    """Whether data/raw has every part. DVC misses one that arrives while it hashes the journal."""
    parts = _all_parts(Store(workspace))
    return all((workspace.raw / relative).exists() for relative in parts)


def require_locked_parts(workspace: Workspace) -> None:
    """Refuse to go on without a part that dvc.lock lists: the next lock would forget it."""
    locked = next(iter(_locked_stage(workspace).get("outs", [])), None)
    if locked is None:
        return
    found = _all_parts(Store(workspace))
    listed = _cached_listing(workspace, locked["md5"])
    if listed is not None:
        complete = listed <= set(found)
    else:
        # Without the listing, the lock still says how many parts there were, and their size.
        in_raw = list(workspace.raw.glob("*/*.parquet"))
        oldest = sorted(found.values(), key=lambda path: path.name)[: locked["nfiles"]]
        complete = locked["size"] in (_size(in_raw), _size(oldest))
    if not complete:
        raise UserError(
            "dvc.lock lists parts of the store that are not here. Get them with `dvc pull`, or "
            "`dvc checkout` if they are in the cache. If they are gone for good, delete dvc.lock."
        )


def _crawl_new_sources(workspace: Workspace, sources: list[Source]) -> None:
    locked = _locked_stage(workspace).get("params", {}).get("params.yaml", {}).get("sources")
    given = read_yaml(workspace.params).get("sources") or []
    new = [
        source
        for source, written in zip(sources, given, strict=True)
        if written not in (locked or []) and not has_crawled(workspace, source)
    ]
    records = crawl_sources(workspace, new)
    for record in records:
        log.info("%s", record.describe())
    if any(record.failed for record in records):
        raise RunFailedError(
            "A source failed; its rows so far are kept. Correct it in params.yaml, or use "
            "`crowdvoice run`, which goes on with the rest."
        )


def _locked_stage(workspace: Workspace) -> dict[str, Any]:
    lock = workspace.root / "dvc.lock"
    stage: dict[str, Any] = (
        read_yaml(lock).get("stages", {}).get("collect", {}) if lock.exists() else {}
    )
    return stage


def _cached_listing(workspace: Workspace, md5: str) -> set[str] | None:
    from dvc.repo import Repo

    with Repo(workspace.root) as repo:
        path = Path(repo.cache.local.oid_to_path(md5))
    return {entry["relpath"] for entry in json.loads(path.read_bytes())} if path.exists() else None


def _all_parts(store: Store) -> dict[str, Path]:
    return {f"{kind}/{path.name}": path for kind in KINDS for path in store.parts(kind).values()}


def _size(paths: list[Path]) -> int:
    return sum(path.stat().st_size for path in paths)
