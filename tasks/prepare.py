"""prepare: analyses each accepted part once, then indexes the reviews that now stand."""

import logging
from functools import partial
from math import ceil
from pathlib import Path

import pandas as pd
import pyarrow as pa

from crowdvoice.core.files import (
    count_rows,
    iter_parquet,
    read_parquet,
    to_frame,
    to_table,
    write_parquet,
    write_parquet_batches,
)
from crowdvoice.core.preparation import (
    ANALYSED_SCHEMA,
    ROWS_A_GROUP,
    analyse_reviews,
    find_duplicates,
)
from crowdvoice.core.progress import track
from crowdvoice.core.schema import ITEM_KEY, ITEM_SCHEMA
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.graph import code_hash
from crowdvoice.tasks.mapping import map_pieces
from crowdvoice.tasks.prepared import INDEX_SCHEMA, REJECTED_SCHEMA, Prepared
from crowdvoice.tasks.settings import Settings
from crowdvoice.tasks.verdicts import accepted_parts

log = logging.getLogger(__name__)

ANALYSIS_CODE = [f"crowdvoice/core/{name}.py" for name in ("language", "preparation", "text")]
INDEXED_COLUMNS = ["review_id", *ITEM_KEY, "author_id", "posted_at", "text_hash", "rejected_for"]


def run(workspace: Workspace, settings: Settings) -> None:
    prepared = Prepared(workspace)
    code = code_hash(*ANALYSIS_CODE)
    targets = {
        name: prepared.parts / f"{name}-{code}.parquet"
        for name in accepted_parts(workspace, "reviews")
    }
    pending = [(name, target) for name, target in targets.items() if not target.exists()]
    list(map_pieces(partial(_analyse_part, workspace.raw / "reviews"), pending))

    rows = pd.concat(map(_index_rows, targets.values()), ignore_index=True)
    # Parts are in order of arrival, so a review's last row is its newest text.
    rows.loc[rows.duplicated("review_id", keep="last"), "rejected_for"] = "superseded"
    kept = rows[rows["rejected_for"].isna()].sort_values([*ITEM_KEY, "review_id"])
    rejected = rows[rows["rejected_for"].notna()]
    index = kept.assign(duplicate_of=find_duplicates(kept))
    write_parquet(prepared.index_path, to_table(index, INDEX_SCHEMA))
    write_parquet(prepared.rejected_path, to_table(rejected, REJECTED_SCHEMA))
    write_parquet(prepared.items_path, _described_items(workspace))
    for path in set(prepared.parts.iterdir()) - set(targets.values()):
        path.unlink()

    reasons = "".join(f", {n:,} {why}" for why, n in prepared.rejections().items())
    log.info("%s", f"{len(rows):,} rows: {len(kept):,} kept{reasons}")


def _analyse_part(folder: Path, job: tuple[str, Path]) -> None:
    name, target = job
    source = folder / f"{name}.parquet"
    count = ceil(count_rows(source) / ROWS_A_GROUP)
    batches = track(iter_parquet(source, rows=ROWS_A_GROUP), f"batches of {name}", count)
    write_parquet_batches(target, map(analyse_reviews, batches), ANALYSED_SCHEMA)


def _index_rows(path: Path) -> pd.DataFrame:
    rows = to_frame(read_parquet(path, INDEXED_COLUMNS))
    return rows.assign(part=path.stem, row=range(len(rows)))


def _described_items(workspace: Workspace) -> pa.Table:
    paths = [workspace.raw / "items" / f"{n}.parquet" for n in accepted_parts(workspace, "items")]
    items = to_frame(pa.concat_tables([ITEM_SCHEMA.empty_table(), *map(read_parquet, paths)]))
    return to_table(items.drop_duplicates(ITEM_KEY, keep="last").sort_values(ITEM_KEY), ITEM_SCHEMA)
