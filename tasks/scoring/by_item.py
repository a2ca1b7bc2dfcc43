"""Scores an item anew once it has changed enough. Until then, its new reviews are *late*."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.util import hash_pandas_object

from crowdvoice.core.files import read_json
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import (
    read_parquet,
    to_frame,
    to_table,
    write_parquet,
    write_parquet_batches,
)
from crowdvoice.core.streams import cut_at
from crowdvoice.models.interface import Capability
from crowdvoice.models.model import sort_by_unit
from crowdvoice.models.training.context import Request
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.mapping import map_pieces
from crowdvoice.tasks.scoring.item_changes import KEYS_SCHEMA, Changes
from crowdvoice.tasks.scoring.item_pieces import ItemPieces
from crowdvoice.tasks.scoring.predictor import Predictor
from crowdvoice.tasks.storage import prepared as storage
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.scores import ITEM_KEYS, ITEMS, Scores

log = logging.getLogger(__name__)

NUMBER = "item_number"


def score_items(job: Job, predictor: Predictor, basis: str) -> dict[str, Path]:
    scores, capability = Scores(job.workspace, job.name), job.capability
    usable, request = scores.usable_files(basis), job.scoring_request()
    old = read_parquet(usable[ITEM_KEYS]) if usable else KEYS_SCHEMA.empty_table()
    snapshot = hash_values(read_json(job.workspace.snapshot / "snapshot.json"))
    changes = Changes.of(to_frame(old), Prepared(job.workspace), request.items, snapshot)
    keys, is_stale = changes.items[KEYS_SCHEMA.names], changes.items["is_stale"]

    def earlier() -> Iterator[tuple[pa.Table, pa.Table]]:
        tables = scores.tables() if usable else ()
        kept = (x.filter(np.append(~is_stale, False)[changes.numbers_of(x)]) for x in tables)
        return _in_blocks(kept, changes, capability)

    blocks_with_late = earlier() if changes.items["late"].any() else ()
    companions = [capability.companions(to_frame(growing)) for growing, _ in blocks_with_late]
    pieces = ItemPieces(job, changes, pd.concat([pd.Series(dtype=str), *companions]))
    answers = _in_blocks(_answers(job, predictor, pieces, request), changes, capability)
    blocks = (_merged(capability, *a, *b) for a, b in zip(earlier(), answers, strict=True))

    name = hash_values(basis, int(hash_pandas_object(keys).sum()))
    files = {each: scores.folder / f"{each}-{name}.parquet" for each in (ITEMS, ITEM_KEYS)}
    write_parquet_batches(files[ITEMS], blocks, capability.schema)
    write_parquet(files[ITEM_KEYS], to_table(keys, KEYS_SCHEMA))
    log.info("%s", f"scored {is_stale.sum():,} of {len(keys):,} items")
    return files


def _answers(
    job: Job, predictor: Predictor, pieces: ItemPieces, request: Request
) -> Iterator[pa.Table]:
    """Sorted by item."""
    processes = predictor.processes_for(int(pieces.sizes.sum()))
    questions = pieces.questions(request)
    found = map_pieces(predictor, questions, job.settings.pipeline.cluster, processes)
    for count in pieces.runs:
        first, *others = islice(found, count)
        if others:
            shares = [to_frame(each) for each in (first, *others) if len(each)]
            first = to_table(job.capability.joined(shares), job.capability.schema)
        yield first


def _in_blocks(
    scores: Iterable[pa.Table], changes: Changes, capability: Capability
) -> Iterator[tuple[pa.Table, pa.Table]]:
    """For each block of whole items, the rows of those with late reviews, and of the others."""
    reviews, is_late = changes.items["reviews"].to_numpy(), changes.items["late"].to_numpy() > 0
    firsts = np.unique(reviews.cumsum() // storage.ROWS_A_PASS, return_index=True)[1]
    tables = chain([capability.schema.empty_table()], scores)
    numbered = (each.append_column(NUMBER, pa.array(changes.numbers_of(each))) for each in tables)
    for block in cut_at(numbered, NUMBER, [*firsts[1:], len(reviews)]):
        rows, is_growing = block.drop_columns(NUMBER), is_late[block[NUMBER].to_numpy()]
        yield rows.filter(is_growing), rows.filter(~is_growing)


def _merged(
    capability: Capability,
    growing: pa.Table,
    unchanged: pa.Table,
    provisional: pa.Table,
    whole: pa.Table,
) -> pa.Table:
    if len(provisional):
        joined = capability.with_late(to_frame(growing), to_frame(provisional))
        growing = to_table(joined, capability.schema)
    return sort_by_unit(pa.concat_tables([unchanged, growing, whole]), capability)
