"""prepare: analyses each accepted part once, then indexes the reviews that now stand."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from crowdvoice.config.params import Settings
from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.hashing import hash_text
from crowdvoice.core.parquet import (
    count_rows,
    read_parquet,
    take_rows,
    to_frame,
    to_table,
    write_parquet,
    write_parquet_batches,
)
from crowdvoice.core.preparation import (
    ANALYSED_SCHEMA,
    ROWS_A_GROUP,
    analyse_reviews,
)
from crowdvoice.core.schema import ITEM_KEY, ITEM_SCHEMA
from crowdvoice.core.streams import rebatched
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.journal import part_stamp
from crowdvoice.tasks.execution.machine import processes_for
from crowdvoice.tasks.execution.mapping import do_pieces
from crowdvoice.tasks.storage.code_hashes import code_hash
from crowdvoice.tasks.storage.indexing import write_index
from crowdvoice.tasks.storage.prepared import (
    ARRIVAL,
    SERIAL,
    Prepared,
    Slice,
    plan_files,
)
from crowdvoice.tasks.validation.verdicts import accepted_parts

log = logging.getLogger(__name__)

ANALYSIS_CODE = [
    f"crowdvoice/core/{name}.py"
    for name in ("language", "masking", "preparation", "ragged", "row_hashes", "sentences", "text")
]
STORED_SCHEMA = ANALYSED_SCHEMA.append(SERIAL).append(ARRIVAL)


def run(workspace: Workspace, settings: Settings) -> None:
    prepared = Prepared(workspace)
    files = _prepare_files(workspace, settings.pipeline.cluster)
    write_index(workspace, files)
    write_parquet(prepared.items_path, _described_items(workspace))
    for path in set(prepared.parts.iterdir()) - set(files):
        path.unlink()

    kept, rejections = prepared.count(), prepared.rejections()
    reasons = "".join(f", {n:,} {why}" for why, n in rejections.items())
    log.info("%s", f"{kept + sum(rejections.values()):,} rows: {kept:,} kept{reasons}")


@dataclass(frozen=True)
class Analysis:
    workspace: Workspace
    code: str

    def path_of(self, name: str) -> Path:
        return Prepared(self.workspace).path_of(f"{name}-{self.code}")

    def read(self, piece: Slice) -> pa.Table:
        return take_rows(_raw(self.workspace, piece.part), piece.start + np.arange(piece.rows))

    def compute(self, rows: pa.Table) -> pa.Table:
        return pa.concat_tables(map(analyse_reviews, rebatched([rows], ROWS_A_GROUP)))

    def write(self, piece: Slice, rows: pa.Table) -> None:
        """Each file counts from a random start, so far from the others that no two rows clash."""
        target = self.path_of(piece.name)
        serials = int(hash_text(target.stem)[:15], 16) + np.arange(len(rows))
        rows = rows.append_column(SERIAL, pa.array(serials))
        rows = rows.append_column(ARRIVAL, pa.repeat(part_stamp(piece.part), len(rows)))
        write_parquet_batches(target, rebatched([rows], ROWS_A_GROUP), STORED_SCHEMA)


def _prepare_files(workspace: Workspace, cluster: ClusterSettings) -> list[Path]:
    """In order of arrival. A part that joins a pack is copied there, not analysed again."""
    analysis = Analysis(workspace, code_hash(*ANALYSIS_CODE, "tasks/prepare.py"))
    path_of, parts = analysis.path_of, accepted_parts(workspace, "reviews")
    files = plan_files({part: count_rows(_raw(workspace, part)) for part in parts})
    missing = {name: own for name, own in files.items() if not path_of(name).exists()}
    pending = [each for own in missing.values() for each in own if not path_of(each.name).exists()]
    do_pieces(analysis, pending, workspace, cluster, processes_for(sum(x.rows for x in pending)))
    for name, own in missing.items():
        if len(own) > 1:
            groups = rebatched((read_parquet(path_of(each.name)) for each in own), ROWS_A_GROUP)
            write_parquet_batches(path_of(name), groups, STORED_SCHEMA)
    return list(map(path_of, files))


def _raw(workspace: Workspace, part: str) -> Path:
    return workspace.raw / "reviews" / f"{part}.parquet"


def _described_items(workspace: Workspace) -> pa.Table:
    paths = [workspace.raw / "items" / f"{n}.parquet" for n in accepted_parts(workspace, "items")]
    items = to_frame(pa.concat_tables([ITEM_SCHEMA.empty_table(), *map(read_parquet, paths)]))
    return to_table(items.drop_duplicates(ITEM_KEY, keep="last").sort_values(ITEM_KEY), ITEM_SCHEMA)
