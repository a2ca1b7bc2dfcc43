"""prepare: analyses each accepted part once, then indexes the reviews that now stand."""

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby
from math import ceil
from operator import itemgetter
from pathlib import Path

import numpy as np
import pyarrow as pa

from crowdvoice.config.params import Settings
from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.hashing import hash_text
from crowdvoice.core.parquet import (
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
from crowdvoice.core.streams import rebatched
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.execution.mapping import map_pieces
from crowdvoice.tasks.storage.code_hashes import code_hash
from crowdvoice.tasks.storage.prepared import (
    INDEX_SCHEMA,
    REJECTED_SCHEMA,
    SERIAL,
    Prepared,
    plan_files,
)
from crowdvoice.tasks.validation.verdicts import accepted_parts

log = logging.getLogger(__name__)

ANALYSIS_CODE = [
    f"crowdvoice/core/{name}.py"
    for name in ("language", "masking", "preparation", "row_hashes", "text")
]
INDEXED_COLUMNS = ["review_id", *ITEM_KEY, "writer", "posted_at", "text_hash", "rejected_for"]
STORED_SCHEMA = ANALYSED_SCHEMA.append(SERIAL)


def run(workspace: Workspace, settings: Settings) -> None:
    prepared = Prepared(workspace)
    files = _prepare_files(workspace, settings.pipeline.cluster)
    rows = to_frame(pa.concat_tables(map(_index_rows, files)))
    # Parts are in order of arrival, so a review's last row is its newest text.
    rows.loc[rows.duplicated("review_id", keep="last"), "rejected_for"] = "superseded"
    is_kept = rows["rejected_for"].isna()
    kept = rows[is_kept]
    index = to_table(kept.assign(duplicate_of=find_duplicates(kept)), INDEX_SCHEMA)
    order = [(name, "ascending") for name in (*ITEM_KEY, "review_id")]
    write_parquet(prepared.index_path, index.sort_by(order))
    write_parquet(prepared.rejected_path, to_table(rows[~is_kept], REJECTED_SCHEMA))
    write_parquet(prepared.items_path, _described_items(workspace))
    for path in set(prepared.parts.iterdir()) - set(files):
        path.unlink()

    reasons = "".join(f", {n:,} {why}" for why, n in prepared.rejections().items())
    log.info("%s", f"{len(rows):,} rows: {len(kept):,} kept{reasons}")


def _prepare_files(workspace: Workspace, cluster: ClusterSettings) -> list[Path]:
    """In order of arrival. A part that joins a pack is copied there, not analysed again."""
    folder, code = Prepared(workspace).parts, code_hash(*ANALYSIS_CODE, "tasks/prepare.py")

    def path_of(name: str) -> Path:
        return folder / f"{name}-{code}.parquet"

    names = accepted_parts(workspace, "reviews")
    raw = {name: workspace.raw / "reviews" / f"{name}.parquet" for name in names}
    files = plan_files({name: path.stat().st_size for name, path in raw.items()})
    missing = {name: parts for name, parts in files.items() if not path_of(name).exists()}
    pending = (part for parts in missing.values() for part in parts if not path_of(part).exists())
    _analyse_parts({raw[part]: path_of(part) for part in pending}, cluster)
    for name, parts in missing.items():
        if parts != [name]:
            groups = rebatched((read_parquet(path_of(part)) for part in parts), ROWS_A_GROUP)
            write_parquet_batches(path_of(name), groups, STORED_SCHEMA)
    return list(map(path_of, files))


def _analyse_parts(targets: dict[Path, Path], cluster: ClusterSettings) -> None:
    """As one stream of batches, so that a cluster is as busy with one part as with many."""
    count = sum(ceil(count_rows(source) / ROWS_A_GROUP) for source in targets)
    batches = ((path, rows) for path in targets for rows in iter_parquet(path, rows=ROWS_A_GROUP))
    analysed = track(map_pieces(_analyse_batch, batches, cluster), "batches", count)
    for source, own in groupby(analysed, itemgetter(0)):
        target = targets[source]
        write_parquet_batches(target, _numbered(map(itemgetter(1), own), target), STORED_SCHEMA)


def _analyse_batch(batch: tuple[Path, pa.Table]) -> tuple[Path, pa.Table]:
    source, rows = batch
    return source, analyse_reviews(rows)


def _numbered(batches: Iterable[pa.Table], file: Path) -> Iterator[pa.Table]:
    """Each file counts from a random start, so far from the others that no two rows clash."""
    start = int(hash_text(file.stem)[:15], 16)
    for batch in batches:
        yield batch.append_column(SERIAL, pa.array(start + np.arange(len(batch))))
        start += len(batch)


def _index_rows(path: Path) -> pa.Table:
    rows = read_parquet(path, [*INDEXED_COLUMNS, SERIAL.name])
    rows = rows.append_column("part", pa.repeat(path.stem, len(rows)))
    return rows.append_column("row", pa.array(np.arange(len(rows))))


def _described_items(workspace: Workspace) -> pa.Table:
    paths = [workspace.raw / "items" / f"{n}.parquet" for n in accepted_parts(workspace, "items")]
    items = to_frame(pa.concat_tables([ITEM_SCHEMA.empty_table(), *map(read_parquet, paths)]))
    return to_table(items.drop_duplicates(ITEM_KEY, keep="last").sort_values(ITEM_KEY), ITEM_SCHEMA)
