"""How a workspace stands. It reads only, so it answers during a run too."""

from typing import Any

from crowdvoice.core.files import count_rows, read_parquet, to_frame
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.store import Store
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.crawlers.records import last_crawls
from crowdvoice.flows.record import RunRecord
from crowdvoice.tasks.prepared import Prepared
from crowdvoice.tasks.standings import capability_standings
from crowdvoice.tasks.verdicts import Verdicts


def status(workspace: PathLike = ".") -> dict[str, Any]:
    """Rows, crawls, the last run, the checks and each champion, as plain JSON values."""
    opened = Workspace.open(workspace)
    verdicts = Verdicts.load(opened)
    run = RunRecord.find(opened)
    return {
        "workspace": str(opened.root),
        "rows": _rows(opened, verdicts),
        "crawls": [
            {**record.model_dump(mode="json"), "failed": record.failed, "text": record.describe()}
            for record in last_crawls(opened)
        ],
        "last_run": {"state": run.state, **run.model_dump(mode="json")} if run else None,
        "checks": {
            "batches_passed": len(verdicts.batches) - len(verdicts.quarantined),
            "quarantined": [
                {**batch.model_dump(include={"part", "rows", "checks"}), "text": batch.describe()}
                for batch in verdicts.quarantined
            ],
            "store": [check.model_dump() for check in verdicts.store],
        },
        "capabilities": capability_standings(opened),
        "report": str(opened.report) if opened.report.exists() else None,
    }


def _rows(workspace: Workspace, verdicts: Verdicts) -> dict[str, Any]:
    stored = {name: count_rows(path) for name, path in Store(workspace).parts().items()}
    checked = {batch.part for batch in verdicts.batches}
    rows: dict[str, Any] = {
        "stored": sum(stored.values()),
        "unchecked": sum(count for name, count in stored.items() if name not in checked),
        "quarantined": sum(batch.rows for batch in verdicts.quarantined),
        "prepared": 0,
        "rejected": {},
        "domains": {},
    }
    prepared = Prepared(workspace)
    if prepared.index_path.exists():
        index = to_frame(read_parquet(prepared.index_path, ITEM_KEY))
        domains = index.groupby("domain").agg(
            reviews=("item_id", "size"), items=("item_id", "nunique")
        )
        rows["prepared"] = len(index)
        rows["rejected"] = prepared.rejections()
        rows["domains"] = domains.to_dict("index")
    return rows
