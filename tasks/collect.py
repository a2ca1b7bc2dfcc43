"""collect: makes data/raw and the journal hold the same parts, so neither has the only copy."""

import logging
import os
from pathlib import Path
from typing import Any

from crowdvoice.config.params import Settings, read_yaml
from crowdvoice.config.sources import Source
from crowdvoice.core.errors import RunFailedError, UserError
from crowdvoice.core.files import remove_leftovers, write_text
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.records import has_crawled
from crowdvoice.crawlers.runner import crawl_sources
from crowdvoice.store.erasure import erase
from crowdvoice.store.journal import KINDS, Store, part_stamp
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.execution.experiments import is_experiment
from crowdvoice.tasks.maintenance.dvc_adapter import cached_listing, locked_stages

log = logging.getLogger(__name__)

# Set by the flow, which crawls in a task of its own.
NO_CRAWL_VARIABLE = "CROWDVOICE_NO_CRAWL"
# In journal/parts, and in git: the stamp of the newest part that was collected.
COLLECTED_FILE = "collected"
IGNORES_HEADING = "# The parts that are in data/raw. The collect stage keeps this list."


def run(workspace: Workspace, settings: Settings) -> None:
    require_locked_parts(workspace)
    remove_leftovers(workspace.journal, workspace.root / "data")
    # What an experiment crawled would be lost with its copy.
    if not (os.environ.get(NO_CRAWL_VARIABLE) or is_experiment()):
        _crawl_new_sources(workspace, settings.pipeline.sources)
    store = Store(workspace)
    erase(workspace, Tombstones.restore(workspace))
    store.mirror(workspace.raw, workspace.journal_parts)
    copied = store.mirror(workspace.journal_parts, workspace.raw)
    parts = _all_parts(store)
    _mark_collected(workspace, max((part_stamp(path.stem) for path in parts), default=""))
    log.info("parts: %d, of which %d new", len(parts), copied)


def is_collected(workspace: Workspace) -> bool:
    """Whether data/raw has every part. DVC misses one that arrives while it hashes the journal."""
    return all((workspace.raw / part).exists() for part in _all_parts(Store(workspace)))


def require_locked_parts(workspace: Workspace) -> None:
    """Refuse to go on without a part that dvc.lock lists: the next lock would forget it."""
    locked = next(iter(_locked_stage(workspace).get("outs", [])), None)
    if locked is None:
        return
    found = _places(_all_parts(Store(workspace)))
    listed = cached_listing(workspace, locked["md5"])
    if listed is not None:
        complete = _places(listed) <= found
    else:
        # Without the listing, the lock still says how many parts there were.
        marker = workspace.journal_parts / COLLECTED_FILE
        newest = marker.read_text().strip() if marker.exists() else ""
        complete = sum(stamp <= newest for _, stamp in found) >= locked["nfiles"]
    if not complete:
        raise UserError(
            "dvc.lock lists parts of the store that are not here. Get them with `dvc pull`, or "
            "`dvc checkout` if they are in the cache. If they are gone for good, delete dvc.lock."
        )


def _mark_collected(workspace: Workspace, newest: str) -> None:
    """Hide the collected parts from DVC, so that a clone, whose journal is empty, is up to date.

    Both files are in git. Going back to an older commit uncovers the parts that came since.
    """
    older = [f"{newest[:at]}[0-{int(d) - 1}]*" for at, d in enumerate(newest) if d in "123456789"]
    patterns = [f"/parts/*/{start}" for start in (*older, f"{newest}-*")]
    write_text(workspace.journal / ".dvcignore", "\n".join([IGNORES_HEADING, *patterns, ""]))
    write_text(workspace.journal_parts / COLLECTED_FILE, f"{newest}\n")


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
    return dict(locked_stages(workspace).get("collect", {}))


def _all_parts(store: Store) -> list[Path]:
    return [Path(kind, path.name) for kind in KINDS for path in store.parts(kind).values()]


def _places(parts: list[Path]) -> set[tuple[str, str]]:
    return {(part.parent.name, part_stamp(part.stem)) for part in parts}
