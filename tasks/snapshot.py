"""snapshot: the rows that training and evaluation see. It stands still between retrainings."""

import logging
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.config.params import Settings
from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import read_parquet, to_frame, to_table, write_parquet
from crowdvoice.core.schema import ITEM_KEY, ITEM_SCHEMA
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.prepare import ANALYSIS_CODE
from crowdvoice.tasks.storage.code_hashes import code_hash
from crowdvoice.tasks.storage.prepared import INDEX_SCHEMA, Prepared

log = logging.getLogger(__name__)

MEMBER_SCHEMA = pa.schema(map(INDEX_SCHEMA.field, ("review_id", "domain", "text_hash")))
# Set by a scheduled refresh, which leaves mere growth to the retraining.
REFRESH_VARIABLE = "CROWDVOICE_REFRESH"
TOO_LITTLE = "too little is new to retrain"


def run(workspace: Workspace, settings: Settings) -> None:
    limits = settings.pipeline.snapshot
    prepared = Prepared(workspace)
    index = prepared.index()
    request = workspace.retrain_request
    card = {
        "basis": hash_values(limits.max_reviews, code_hash(*ANALYSIS_CODE, "tasks/snapshot.py")),
        "request": read_json(request)["id"] if request.exists() else None,
        "forgettings": Tombstones.load(workspace).forgettings,
    }
    items = prepared.items().merge(index[ITEM_KEY].drop_duplicates())
    reason, growth = _why_it_is_outdated(workspace, card), None
    if not reason:
        members = _members(workspace, index)
        reason = _why_it_must_move(members, index)
        if not reason:
            growth = _growth(workspace, members, index, items, limits.retrain_growth)
    is_put_off = growth is not None and REFRESH_VARIABLE in os.environ
    write_json(_due_file(workspace), {"reason": growth if is_put_off else None})
    if is_put_off or not (reason := reason or growth):
        log.info("stays: %s", f"{growth}, for the next retraining" if growth else TOO_LITTLE)
        return
    rows = _sample(index[index["duplicate_of"].isna()], limits.max_reviews)
    with replacing_folders(workspace.scratch, workspace.snapshot) as [folder]:
        write_parquet(folder / "reviews.parquet", prepared.read(rows))
        write_parquet(folder / "members.parquet", to_table(index, MEMBER_SCHEMA))
        write_parquet(folder / "items.parquet", to_table(items, ITEM_SCHEMA))
        write_json(folder / "snapshot.json", {**card, "rows": len(rows), "reason": reason})
    log.info("%s", f"{len(rows):,} reviews, because {reason}")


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


def _members(workspace: Workspace, index: pd.DataFrame) -> pd.DataFrame:
    """The store as it was, each review with its `place` in the index, or null."""
    members = read_parquet(workspace.snapshot / "members.parquet")
    places = pc.index_in(members["review_id"], pa.array(index["review_id"], pa.string()))
    return to_frame(members.append_column("place", places.cast(pa.int64())))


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


def _why_it_must_move(members: pd.DataFrame, index: pd.DataFrame) -> str | None:
    if members["place"].isna().any():
        return "reviews were removed"
    is_known = set(index["domain"].unique()) <= set(members["domain"].unique())
    return None if is_known else "there is a new domain"


def _growth(
    workspace: Workspace,
    members: pd.DataFrame,
    index: pd.DataFrame,
    items: pd.DataFrame,
    enough: float,
) -> str | None:
    now = index[[*ITEM_KEY, "text_hash"]].iloc[members["place"].to_numpy(int)]
    new = len(index) - int((now["text_hash"].array == members["text_hash"].array).sum())
    known = items.merge(now[ITEM_KEY].drop_duplicates()).drop(columns="name")
    redescribed = len(known) - len(known.merge(read_snapshot_items(workspace)))
    if redescribed > enough * len(known):
        return f"{redescribed:,} items were described anew"
    return f"{new:,} reviews are new or revised" if new and new / len(members) >= enough else None


def _sample(index: pd.DataFrame, most: int) -> pd.DataFrame:
    """The domains take turns, so a small one is kept whole. A text's hash serves as its lot."""
    drawn = index.sort_values(["text_hash", "review_id"])
    turn = drawn.groupby("domain").cumcount()
    return index.loc[turn.sort_values(kind="stable").index[:most].sort_values()]
