"""publish: builds the tables and the report aside, then switches them in."""

import logging
from functools import partial
from typing import Any

from crowdvoice.config.params import Settings
from crowdvoice.core.database import open_database
from crowdvoice.core.files import write_json
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import read_parquet
from crowdvoice.core.reuse import Reuse
from crowdvoice.core.streams import beside
from crowdvoice.core.workspace import Workspace
from crowdvoice.report.health import Accounts, Health
from crowdvoice.report.insights import READ_TABLES, Insights
from crowdvoice.report.site import write_pages
from crowdvoice.store.imports import read_records
from crowdvoice.store.tombstones import Tombstones, predates_forgetting
from crowdvoice.tasks.execution.machine import processes_for
from crowdvoice.tasks.execution.outcome import StaleResultsError
from crowdvoice.tasks.execution.processes import map_in_processes
from crowdvoice.tasks.publishing.partitions import plan_partitions
from crowdvoice.tasks.publishing.tables import Tables, write_items
from crowdvoice.tasks.publishing.unscored import find_unscored
from crowdvoice.tasks.storage.capability_status import capability_statuses
from crowdvoice.tasks.storage.code_hashes import code_hash
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.provenance import current_parts, provenance, result_settings
from crowdvoice.tasks.storage.registry import CARD
from crowdvoice.tasks.storage.scores import Scores
from crowdvoice.tasks.validation.verdicts import Verdicts, lossy_imports
from crowdvoice.trends.tables import monthly_counts, write_trends

log = logging.getLogger(__name__)

# With more, the rest of the report would take longer than the items' pages.
MOST_PAGE_WRITERS = 2
# The models' code has the schemas of the scores.
WRITING_CODE = [
    "crowdvoice/core",
    "crowdvoice/report",
    "models",
    "tasks/publishing",
    "tasks/storage",
]


def run(workspace: Workspace, settings: Settings) -> None:
    statuses = capability_statuses(workspace)
    targets = workspace.insights, workspace.report.parent
    published = {name: _describe(workspace, name, status) for name, status in statuses.items()}
    prepared, ledger = Prepared(workspace), workspace.local / "published.json"
    with (
        replacing_folders(workspace.scratch, *targets) as [folder, report],
        open_database(workspace.scratch, prepared.count()) as database,
        beside() as start,
        beside() as aside,
    ):
        reuse = Reuse(ledger, workspace.insights.parent, folder.parent, code_hash(*WRITING_CODE))
        tables = Tables(folder, plan_partitions(prepared), reuse)
        # Those that the report does not read are copied while it is made.
        scored = [name for name, entry in published.items() if "made_from" in entry]
        scored.sort(key=lambda name: name not in READ_TABLES)
        copies = {name: start(tables.write_scores, Scores(workspace, name)) for name in scored}
        tables.write_reviews(made_from := provenance(workspace, settings, ["checks"]))
        write_items(folder, read_parquet(prepared.items_path), made_from)
        write_json(folder / "manifest.json", _manifest(workspace, settings, published))
        themes = published["themes"].get("model")
        made_from = provenance(workspace, settings, ["themes", "report"], themes)
        unscored = find_unscored(workspace, published, tables.partitions)
        insights = Insights(folder, settings.pipeline.report, database, unscored)
        for name in copies.keys() & READ_TABLES:
            copies[name].result()
        counts = aside(monthly_counts, insights.analysed)
        health = _health(workspace, settings, insights, statuses)
        helpers = min(processes_for(insights.count) - 1, MOST_PAGE_WRITERS)
        spread = partial(map_in_processes, processes=helpers) if helpers else None
        write_pages(report, insights, health, spread, reuse)
        write_trends(folder, insights.points, counts.result(), insights.trends.changes, made_from)
    reuse.save()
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


def _describe(workspace: Workspace, name: str, status: dict[str, Any]) -> dict[str, Any]:
    """For the manifest, with the card of its last scores if it has any to publish."""
    entry = {"state": status["state"], "problem": status["problem"]}
    scores = Scores(workspace, name)
    if not scores.card or predates_forgetting(workspace, scores.folder / CARD):
        return entry
    card = {x: each for x, each in scores.card.items() if x != "files"}
    is_behind = card["made_from"]["data"] != hash_values(current_parts(workspace))
    return {**entry, "stale": is_behind or status["is_stale"], **card}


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
