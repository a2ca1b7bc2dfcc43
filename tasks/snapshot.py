"""snapshot: the rows that training and evaluation see. It stands still between retrainings."""

import logging
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from crowdvoice.config.params import Settings
from crowdvoice.core.database import open_database
from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import (
    as_dataset,
    read_parquet,
    to_frame,
    to_table,
    write_parquet,
)
from crowdvoice.core.partitions import files_of
from crowdvoice.core.schema import ITEM_KEY, ITEM_SCHEMA, fields_of
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.prepare import ANALYSIS_CODE
from crowdvoice.tasks.storage.code_hashes import code_hash
from crowdvoice.tasks.storage.members import Members
from crowdvoice.tasks.storage.prepared import INDEX_SCHEMA, Prepared

log = logging.getLogger(__name__)

SNAPSHOT_CODE = (*ANALYSIS_CODE, "tasks/snapshot.py", "tasks/storage/members.py")
# The items that had reviews.
REVIEWED = "reviewed.parquet"
# Set by a scheduled refresh, which leaves mere growth to the retraining.
REFRESH_VARIABLE = "CROWDVOICE_REFRESH"
TOO_LITTLE = "too little is new to retrain"
# By domain, the reviews that are new or revised. Those that were removed have no domain.
SINCE = """
    SELECT domain, count(*) FILTER (indexed.text_hash IS NULL) AS removed,
        count(*) FILTER (members.text_hash IS DISTINCT FROM indexed.text_hash) AS new
    FROM indexed FULL JOIN members USING (review_id) GROUP BY domain
"""
ITEMS = "SELECT DISTINCT domain, item_id FROM indexed ORDER BY ALL"
# The domains take turns, so a small one is kept whole. A text's hash serves as its lot.
SAMPLE = """
    FROM (
        SELECT part, row, duplicate_of FROM indexed WHERE duplicate_of IS NULL
        ORDER BY row_number() OVER (PARTITION BY domain ORDER BY text_hash, review_id),
            text_hash, review_id
        LIMIT $most
    ) ORDER BY part, row
"""


def run(workspace: Workspace, settings: Settings) -> None:
    limits = settings.pipeline.snapshot
    request = workspace.retrain_request
    card = {
        "basis": hash_values(limits.max_reviews, code_hash(*SNAPSHOT_CODE)),
        "request": read_json(request)["id"] if request.exists() else None,
        "forgettings": Tombstones.load(workspace).forgettings,
    }
    reason, growth = _why_it_is_outdated(workspace, card), None
    if not reason:
        since = _since_the_snapshot(workspace)
        reason = _why_it_must_move(workspace, since)
        if not reason:
            growth = _growth(workspace, since, limits.retrain_growth)
    is_put_off = growth is not None and REFRESH_VARIABLE in os.environ
    write_json(_due_file(workspace), {"reason": growth if is_put_off else None})
    if is_put_off or not (reason := reason or growth):
        log.info("stays: %s", f"{growth}, for the next retraining" if growth else TOO_LITTLE)
        return
    with replacing_folders(workspace.scratch, workspace.snapshot) as [folder]:
        rows = _write_tables(workspace, folder, limits.max_reviews)
        write_json(folder / "snapshot.json", {**card, "rows": rows, "reason": reason})
    log.info("%s", f"{rows:,} reviews, because {reason}")


def request_retraining(workspace: Workspace) -> None:
    write_json(workspace.retrain_request, {"id": secrets.token_hex(8)})


def why_retraining_is_due(workspace: Workspace) -> str | None:
    """The growth that a refresh left for later, if any."""
    path = _due_file(workspace)
    return read_json(path)["reason"] if path.exists() else None


def read_snapshot(workspace: Workspace, columns: Sequence[str]) -> pd.DataFrame:
    wanted = list(dict.fromkeys(columns))
    return to_frame(read_parquet(workspace.snapshot / "reviews.parquet", wanted))


def read_snapshot_items(workspace: Workspace) -> pd.DataFrame:
    return to_frame(read_parquet(workspace.snapshot / "items.parquet"))


def _due_file(workspace: Workspace) -> Path:
    return workspace.local / "retraining_due.json"


def _reviewed(workspace: Workspace) -> pd.DataFrame:
    return to_frame(read_parquet(workspace.snapshot / REVIEWED))


def _write_tables(workspace: Workspace, folder: Path, most: int) -> int:
    prepared = Prepared(workspace)
    with open_database(workspace.scratch) as database:
        indexed = as_dataset(files_of(prepared.index_path), INDEX_SCHEMA)
        drawn = to_frame(database.table(SAMPLE, indexed=indexed, most=most))
        reviewed = to_frame(database.table(ITEMS, indexed=indexed))
    rows = prepared.read(drawn).sort_by([(x, "ascending") for x in (*ITEM_KEY, "review_id")])
    write_parquet(folder / "reviews.parquet", rows)
    Members(workspace).save(folder)
    write_parquet(folder / REVIEWED, to_table(reviewed, fields_of(ITEM_SCHEMA, ITEM_KEY)))
    write_parquet(folder / "items.parquet", to_table(prepared.items().merge(reviewed), ITEM_SCHEMA))
    return len(rows)


def _since_the_snapshot(workspace: Workspace) -> pd.DataFrame:
    with open_database(workspace.scratch) as database:
        return to_frame(database.table(SINCE, **Members(workspace).differences()))


def _why_it_is_outdated(workspace: Workspace, card: dict[str, Any]) -> str | None:
    if not (workspace.snapshot / "snapshot.json").exists():
        return "there was no snapshot"
    earlier = read_json(workspace.snapshot / "snapshot.json")
    reasons = {
        "its settings or code changed": card["basis"] != earlier["basis"],
        "retraining was asked for": card["request"] not in (None, earlier["request"]),
        "reviews were forgotten": card["forgettings"] != earlier["forgettings"],
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _why_it_must_move(workspace: Workspace, since: pd.DataFrame) -> str | None:
    if since["removed"].any():
        return "reviews were removed"
    is_known = since["domain"].isin(_reviewed(workspace)["domain"])
    return None if is_known.all() else "there is a new domain"


def _growth(workspace: Workspace, since: pd.DataFrame, enough: float) -> str | None:
    items = Prepared(workspace).items().drop(columns="name")
    known = items.merge(_reviewed(workspace))
    redescribed = len(known) - len(known.merge(read_snapshot_items(workspace)))
    if redescribed > enough * len(known):
        return f"{redescribed:,} items were described anew"
    new, before = int(since["new"].sum()), Members(workspace).count()
    return f"{new:,} reviews are new or revised" if new and new / before >= enough else None
