"""publish: builds the tables and the report aside, then switches them in."""

import logging
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.files import (
    read_json,
    read_parquet,
    to_frame,
    to_table,
    write_json,
    write_parquet,
    write_parquet_batches,
)
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.preparation import PREPARED_SCHEMA
from crowdvoice.core.schema import ITEM_KEY, ITEM_SCHEMA, REVIEW_SCHEMA
from crowdvoice.core.workspace import Workspace
from crowdvoice.report.site import Health, write_pages
from crowdvoice.tasks.graph import code_hash
from crowdvoice.tasks.prepared import Prepared
from crowdvoice.tasks.score import CARD, SCORES
from crowdvoice.tasks.settings import Settings
from crowdvoice.tasks.standings import capability_standings
from crowdvoice.tasks.verdicts import Verdicts, accepted_parts
from crowdvoice.trends.tables import write_trends

log = logging.getLogger(__name__)

ROWS_A_BATCH = 100_000
PUBLISHED_REVIEW_SCHEMA = pa.schema([*REVIEW_SCHEMA, PREPARED_SCHEMA.field("duplicate_of")])
PUBLISHED_ITEM_SCHEMA = pa.schema([*ITEM_SCHEMA, ("reviews", pa.int64())])


def run(workspace: Workspace, settings: Settings) -> None:
    prepared = Prepared(workspace)
    standings = capability_standings(workspace)
    targets = workspace.insights, workspace.report.parent
    with replacing_folders(workspace.scratch, *targets) as [insights, report]:
        _write_reviews_and_items(prepared, insights)
        published = {
            name: _copy_scores(workspace.scores(name), insights / f"{name}.parquet", standing)
            for name, standing in standings.items()
        }
        write_json(insights / "manifest.json", _manifest(workspace, settings, published))
        write_trends(insights, settings.pipeline.report)
        health = Health(prepared.rejections(), standings, Verdicts.load(workspace).model_dump())
        write_pages(report, insights, health, settings.pipeline.report)
    log.info("published %s", workspace.insights)

    if failed := [f"{n} ({s['problem']})" for n, s in standings.items() if s["state"] == "failed"]:
        raise RunFailedError(
            f"Failed: {', '.join(failed)}. Its last results are published, marked as stale. "
            "`crowdvoice run` tries it again."
        )


def _write_reviews_and_items(prepared: Prepared, folder: Path) -> None:
    index = prepared.index()
    batches = (
        prepared.read(index[start : start + ROWS_A_BATCH], PUBLISHED_REVIEW_SCHEMA.names)
        for start in range(0, len(index), ROWS_A_BATCH)
    )
    write_parquet_batches(folder / "reviews.parquet", batches, PUBLISHED_REVIEW_SCHEMA)
    write_items(folder, read_parquet(prepared.items_path))


def write_items(folder: Path, described: pa.Table) -> None:
    """Beside the folder's reviews.parquet."""
    columns = [*ITEM_KEY, "item_name", "duplicate_of"]
    reviews = to_frame(read_parquet(folder / "reviews.parquet", columns))
    items = _items(reviews, to_frame(described))
    write_parquet(folder / "items.parquet", to_table(items, PUBLISHED_ITEM_SCHEMA))


def _items(reviews: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
    """Every item that has reviews or was described, with its count of distinct reviews."""
    counted = reviews.assign(reviews=reviews["duplicate_of"].isna())
    seen = counted.groupby(ITEM_KEY, as_index=False).agg({"item_name": "first", "reviews": "sum"})
    items = described.merge(seen, how="outer", on=ITEM_KEY, sort=True)
    name = items["name"].fillna(items["item_name"]).fillna(items["item_id"])
    return items.assign(name=name, reviews=items["reviews"].fillna(0).astype(int))


def _copy_scores(folder: Path, target: Path, standing: dict[str, Any]) -> dict[str, Any]:
    """Publish a capability's last scores if it has any, and describe them for the manifest."""
    entry = {"state": standing["state"], "problem": standing["problem"]}
    if not (folder / SCORES).exists():
        return entry
    shutil.copyfile(folder / SCORES, target)
    return {**entry, "stale": standing["state"] != "done", **read_json(folder / CARD)}


def _manifest(
    workspace: Workspace, settings: Settings, capabilities: dict[str, Any]
) -> dict[str, Any]:
    parts = accepted_parts(workspace, "reviews") + accepted_parts(workspace, "items")
    chosen = settings.pipeline.model_dump(mode="json", exclude={"sources"})
    for name, choices in settings.capabilities.items():
        methods = {method: each.model_dump(mode="json") for method, each in choices.methods.items()}
        chosen[name] = {**choices.options.model_dump(mode="json"), **methods}
    return {
        "data": {"hash": hash_values(parts), "parts": parts},
        "settings": chosen,
        "code": {"version": version("crowdvoice"), "hash": code_hash("models", "crowdvoice/core")},
        "capabilities": capabilities,
    }
