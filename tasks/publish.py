"""publish: builds the tables and the report aside, then switches them in."""

import logging
from collections.abc import Iterator
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdvoice.config.params import Settings
from crowdvoice.core.database import open_database
from crowdvoice.core.files import write_json
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import (
    Provenance,
    iter_parquet,
    read_parquet,
    to_frame,
    to_table,
    write_parquet,
    write_parquet_batches,
)
from crowdvoice.core.preparation import PREPARED_SCHEMA
from crowdvoice.core.schema import ITEM_KEY, ITEM_SCHEMA, REVIEW_SCHEMA
from crowdvoice.core.streams import ahead, beside, open_buckets, rebatched
from crowdvoice.core.tallies import add_up
from crowdvoice.core.workspace import Workspace
from crowdvoice.report.health import Accounts, Health
from crowdvoice.report.insights import READ_TABLES, Insights
from crowdvoice.report.site import write_pages
from crowdvoice.store.imports import read_records
from crowdvoice.store.tombstones import Tombstones, predates_forgetting
from crowdvoice.tasks.execution.machine import processes_for
from crowdvoice.tasks.execution.outcome import StaleResultsError
from crowdvoice.tasks.execution.processes import map_in_processes
from crowdvoice.tasks.storage.capability_status import capability_statuses
from crowdvoice.tasks.storage.prepared import WHEREABOUTS, Prepared
from crowdvoice.tasks.storage.provenance import current_parts, provenance, result_settings
from crowdvoice.tasks.storage.registry import CARD
from crowdvoice.tasks.storage.scores import Scores
from crowdvoice.tasks.storage.unscored import find_unscored
from crowdvoice.tasks.validation.verdicts import Verdicts, lossy_imports
from crowdvoice.trends.tables import write_trends

log = logging.getLogger(__name__)

ROWS_A_BATCH, SCORES_A_GROUP = 50_000, 250_000
# With more, the rest of the report would take longer than the items' pages.
MOST_PAGE_WRITERS = 2
PUBLISHED_REVIEW_SCHEMA = pa.schema([*REVIEW_SCHEMA, PREPARED_SCHEMA.field("duplicate_of")])
PUBLISHED_ITEM_SCHEMA = pa.schema([*ITEM_SCHEMA, ("reviews", pa.int64())])
# For each review of the index, its batch of the published table.
BATCH_NUMBERS = """
    SELECT ((row_number() OVER (ORDER BY domain, item_id, review_id) - 1) // $size)::INT AS batch
    FROM indexed ORDER BY rowid
"""


def run(workspace: Workspace, settings: Settings) -> None:
    statuses = capability_statuses(workspace)
    targets = workspace.insights, workspace.report.parent
    published = {name: _describe(workspace, name, status) for name, status in statuses.items()}
    with replacing_folders(workspace.scratch, *targets) as [insights, report], beside() as start:
        # Those that the report does not read are copied while it is made.
        scored = [name for name, entry in published.items() if "made_from" in entry]
        scored.sort(key=lambda name: name not in READ_TABLES)
        copies = {name: start(_copy_scores, Scores(workspace, name), insights) for name in scored}
        _write_reviews_and_items(workspace, insights, provenance(workspace, settings, ["checks"]))
        write_json(insights / "manifest.json", _manifest(workspace, settings, published))
        themes = published["themes"].get("model")
        made_from = provenance(workspace, settings, ["themes", "report"], themes)
        tables = Insights(insights, settings.pipeline.report, find_unscored(workspace, published))
        for name in copies.keys() & READ_TABLES:
            copies[name].result()
        write_trends(insights, tables.trends, tables.points, made_from)
        health = _health(workspace, settings, tables, statuses)
        helpers = min(processes_for(tables.count) - 1, MOST_PAGE_WRITERS)
        spread = partial(map_in_processes, processes=helpers) if helpers else None
        write_pages(report, tables, health, spread)
    log.info("published %s", workspace.insights)

    if failures := _failures(statuses):
        raise StaleResultsError(f"Failed: {failures}. `crowdvoice run` tries it again.")


def _health(
    workspace: Workspace, settings: Settings, tables: Insights, statuses: dict[str, dict[str, Any]]
) -> Health:
    """Of the store as it was checked, since an import may have come after that."""
    verdicts = Verdicts.load(workspace)
    parts = [workspace.raw / "reviews" / f"{batch.part}.parquet" for batch in verdicts.batches]
    records = read_records(workspace.raw / "imports" / f"{x}.parquet" for x in verdicts.imports)
    accounts = Accounts(tables, parts, records, [batch.stamp for batch in verdicts.quarantined])
    lossy = lossy_imports(workspace, records, settings.pipeline.checks.max_rejected)
    return Health(accounts, lossy, statuses, verdicts.model_dump())


def _failures(statuses: dict[str, dict[str, Any]]) -> str:
    """Each cause once, with the capabilities that it hit."""
    hit: dict[str, list[str]] = {}
    for name, status in statuses.items():
        if status["state"] == "failed":
            results = "marked as stale" if status["is_stale"] else "current, by the champion"
            hit.setdefault(f"({status['problem']}), with results {results}", []).append(name)
    return "; ".join(f"{', '.join(names)} {why}" for why, names in hit.items())


def _write_reviews_and_items(workspace: Workspace, folder: Path, made_from: Provenance) -> None:
    batches = ahead(_sorted_reviews(workspace))
    write_parquet_batches(folder / "reviews.parquet", batches, PUBLISHED_REVIEW_SCHEMA, made_from)
    write_items(folder, read_parquet(Prepared(workspace).items_path), made_from)


def _sorted_reviews(workspace: Workspace) -> Iterator[pa.Table]:
    prepared, order = Prepared(workspace), [*ITEM_KEY, "review_id"]
    with open_database(workspace.scratch) as database:
        prepared.load_index(database, order)
        numbers = database.table(BATCH_NUMBERS, size=ROWS_A_BATCH)["batch"].to_numpy()
    index = map(to_frame, prepared.index(WHEREABOUTS))
    with open_buckets(workspace.scratch, PUBLISHED_REVIEW_SCHEMA) as buckets:
        for rows in ahead(prepared.read(each, PUBLISHED_REVIEW_SCHEMA.names) for each in index):
            own, numbers = np.split(numbers, [len(rows)])
            buckets.add(rows, own)
        for number in range(ceil(prepared.count() / ROWS_A_BATCH)):
            yield buckets.take(number).sort_by([(name, "ascending") for name in order])


def write_items(folder: Path, described: pa.Table, made_from: Provenance = None) -> None:
    """Beside the folder's reviews.parquet."""
    columns = [*ITEM_KEY, "item_name", "duplicate_of"]
    how = {"item_name": "first", "reviews": "sum"}
    tallies = (
        rows.assign(reviews=rows["duplicate_of"].isna()).groupby(ITEM_KEY, as_index=False).agg(how)
        for rows in map(to_frame, iter_parquet(folder / "reviews.parquet", columns, ROWS_A_BATCH))
    )
    items = _items(add_up(tallies, ITEM_KEY, how), to_frame(described))
    write_parquet(folder / "items.parquet", to_table(items, PUBLISHED_ITEM_SCHEMA), made_from)


def _items(seen: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
    """Every item that has reviews or was described, with its count of distinct reviews."""
    items = described.merge(seen, how="outer", on=ITEM_KEY, sort=True)
    name = items["name"].fillna(items["item_name"]).fillna(items["item_id"])
    return items.assign(name=name, reviews=items["reviews"].fillna(0).astype(int))


def _describe(workspace: Workspace, name: str, status: dict[str, Any]) -> dict[str, Any]:
    """For the manifest, with the card of its last scores if it has any to publish."""
    entry = {"state": status["state"], "problem": status["problem"]}
    scores = Scores(workspace, name)
    if not scores.card or predates_forgetting(workspace, scores.folder / CARD):
        return entry
    card = {x: each for x, each in scores.card.items() if x != "files"}
    is_behind = card["made_from"]["data"] != hash_values(current_parts(workspace))
    return {**entry, "stale": is_behind or status["is_stale"], **card}


def _copy_scores(scores: Scores, insights: Path) -> None:
    path = insights / f"{scores.capability.name}.parquet"
    groups = rebatched(scores.tables(), SCORES_A_GROUP)
    write_parquet_batches(path, groups, scores.capability.schema, scores.card["made_from"])


def _manifest(
    workspace: Workspace, settings: Settings, capabilities: dict[str, Any]
) -> dict[str, Any]:
    made_from = provenance(workspace, settings, [])
    return {
        "data": {"hash": made_from["data"], "parts": current_parts(workspace)},
        "settings": result_settings(settings),
        "code": made_from["code"],
        "forgettings": Tombstones.load(workspace).forgettings,
        "capabilities": capabilities,
    }
