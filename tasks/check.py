"""check: quarantines each batch that fails its expectations, and stops if the whole store does."""

import logging
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.files import iter_parquet
from crowdvoice.core.hashing import hash_text, hash_values
from crowdvoice.core.settings import CheckSettings
from crowdvoice.core.text import normalise
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.expectations import check_batch, check_store
from crowdvoice.tasks.graph import code_hash
from crowdvoice.tasks.settings import Settings
from crowdvoice.tasks.verdicts import (
    BatchVerdict,
    Verdicts,
    describe_failures,
    save_accepted,
)

log = logging.getLogger(__name__)

SOURCES_NAMED = 3


def run(workspace: Workspace, settings: Settings) -> None:
    limits = settings.pipeline.checks
    basis = hash_values(limits.model_dump(), code_hash("tasks/check.py", "tasks/expectations.py"))
    earlier = Verdicts.load(workspace)
    known = {batch.part: batch for batch in earlier.batches if earlier.basis == basis}
    batches = [
        known.get(path.stem) or _judge(path, limits)
        for path in sorted(workspace.raw.glob("reviews/*.parquet"))
    ]
    accepted = [batch for batch in batches if batch.passed]
    summaries = [(batch.texts, batch.commonest_text, batch.copies) for batch in accepted]
    whole = pd.DataFrame(summaries, columns=["texts", "commonest_text", "copies"])
    verdicts = Verdicts(basis=basis, batches=batches, store=check_store(whole, limits))
    verdicts.save(workspace)

    for batch in verdicts.quarantined:
        log.warning("quarantined %s", batch.describe())
    if not verdicts.store_passed:
        raise RunFailedError(
            f"The store failed its checks: {describe_failures(verdicts.store)}. Add reviews with "
            "`crowdvoice import FILE`, or change the limit under `checks` in params.yaml."
        )
    items = sorted(path.stem for path in workspace.raw.glob("items/*.parquet"))
    save_accepted(workspace, {"reviews": [batch.part for batch in accepted], "items": items})
    log.info("%d of %d batches passed", len(accepted), len(batches))


def _judge(path: Path, limits: CheckSettings) -> BatchVerdict:
    columns = ["review_id", "source", "text", "rating", "rating_max"]
    try:
        rows = pd.concat(map(_checked_values, iter_parquet(path, columns)), ignore_index=True)
    except (pa.ArrowInvalid, OSError) as error:
        raise RunFailedError(
            f"{path} is damaged ({error}). Delete it, and the next run restores it from journal/."
        ) from None
    checks = check_batch(rows, limits)
    counts = rows["text"].value_counts()
    return BatchVerdict(
        part=path.stem,
        passed=all(check.passed for check in checks),
        checks=checks,
        sources=sorted(rows["source"].dropna().unique())[:SOURCES_NAMED],
        rows=len(rows),
        texts=int(counts.sum()),
        commonest_text=str(counts.index[0]) if len(counts) else None,
        copies=int(counts.iloc[0]) if len(counts) else 0,
    )


def _checked_values(batch: pa.Table) -> pd.DataFrame:
    """The texts as hashes, so that a large part is never in memory whole."""
    plain = (normalise(text or "") for text in batch["text"].to_pylist())
    checked = {
        "review_id": batch["review_id"],
        "source": batch["source"],
        "text": pa.array([hash_text(text) if text else None for text in plain], pa.string()),
        "rating_share": pc.divide(batch["rating"], batch["rating_max"]),
    }
    frame: pd.DataFrame = pa.table(checked).to_pandas()
    return frame
