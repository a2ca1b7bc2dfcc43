"""Scores an item anew once it has changed enough. Until then, its new reviews are *late*."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.util import hash_pandas_object

from crowdvoice.core.files import read_json
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.ids import are_among
from crowdvoice.core.parquet import read_parquet, to_frame, to_table, write_parquet
from crowdvoice.core.progress import track
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.model import sort_by_unit
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.mapping import map_pieces
from crowdvoice.tasks.scoring.predictor import Predictor, Question, read_needs, with_upstream
from crowdvoice.tasks.storage import prepared as pieces
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.scores import ITEM_KEYS, ITEMS, Scores, is_about, keys_of

log = logging.getLogger(__name__)

# An item with fewer reviews is scored anew for any new one. A larger one waits for this growth,
# or for a retraining.
SMALL_ITEM, GROWTH = 100, 0.1


@dataclass(frozen=True)
class Changes:
    """What has happened to each item since the last scoring.

    Attributes:
        items: with their `key`, which sums up their reviews and description, and their `size`
            when they were last scored whole. All have the `arrival` of the store's last part,
            and a hash of the `snapshot`.
        of_reviews, of_described: each row's place among the `items`.
        is_stale: for each item, whether it is scored anew.
        is_late: for each review, whether it is new in an item that is not.
    """

    items: pd.DataFrame
    of_reviews: Array
    of_described: Array
    is_stale: Array
    is_late: Array

    @classmethod
    def since(
        cls, old: pd.DataFrame, index: pd.DataFrame, described: pd.DataFrame, snapshot: str
    ) -> "Changes":
        rows = pd.concat([index[ITEM_KEY], described[ITEM_KEY]], ignore_index=True)
        numbers = rows.groupby(ITEM_KEY, sort=False).ngroup().to_numpy(np.int64)
        items = rows.iloc[np.unique(numbers, return_index=True)[1]].reset_index(drop=True)
        own, arrivals = numbers[: len(index)], index["arrival"].cat
        is_new = (arrivals.categories > max(old["arrival"], default=""))[arrivals.codes]
        marks = np.concatenate([keys_of(index), hash_pandas_object(described, index=False)])
        keys, of_new = np.zeros((2, len(items)), np.uint64)
        np.add.at(keys, numbers, marks)
        np.add.at(of_new, own[is_new], marks[: len(index)][is_new])
        # An item has no match if one of its old reviews was revised or removed.
        settled = items.assign(key=keys - of_new).merge(old, how="left", on=[*ITEM_KEY, "key"])
        size, before = np.bincount(own, minlength=len(items)), settled["size"].fillna(-1)
        is_due = (size < SMALL_ITEM) | (size >= (1 + GROWTH) * before)
        is_due |= settled["snapshot"] != snapshot
        is_stale = (is_due & (size != before)).to_numpy(bool)
        sizes = np.where(is_stale, size, before.to_numpy(int))
        latest = max(arrivals.categories, default="")
        found = items.assign(key=keys, size=sizes, arrival=latest, snapshot=snapshot)
        return cls(found, own, numbers[len(index) :], is_stale, is_new & ~is_stale[own])


def score_items(job: Job, index: pd.DataFrame, predictor: Predictor, basis: str) -> dict[str, Path]:
    scores, capability = Scores(job.workspace, job.name), job.capability
    kinds = {
        "domain": str,
        "item_id": str,
        "key": np.uint64,
        "size": int,
        "arrival": str,
        "snapshot": str,
    }
    old, table = pd.DataFrame(columns=list(kinds)).astype(kinds), capability.schema.empty_table()
    if files := scores.usable_files(basis):
        old, table = to_frame(read_parquet(files[ITEM_KEYS])), read_parquet(files[ITEMS])
    snapshot = hash_values(read_json(job.workspace.snapshot / "snapshot.json"))
    request = job.scoring_request()
    changes = Changes.since(old, index, request.items, snapshot)
    is_wanted = changes.is_stale[changes.of_reviews]
    table, _ = _split(table, changes.items[~changes.is_stale])
    late_items = changes.items.iloc[np.unique(changes.of_reviews[changes.is_late])]
    growing, others = _split(table, late_items)
    if len(companions := capability.companions(earlier := to_frame(growing))):
        is_wanted |= changes.is_late | are_among(index["review_id"], companions)

    work = _questions(job, request, index, changes, is_wanted)
    cluster = job.settings.pipeline.cluster
    answers = map_pieces(predictor, work, cluster, predictor.processes_for(is_wanted.sum()))
    provisional, whole = _split(pa.concat_tables([table[:0], *answers]), late_items)
    if len(provisional):
        joined = capability.with_late(earlier, to_frame(provisional))
        growing = to_table(joined, capability.schema)

    name = hash_values(basis, int(hash_pandas_object(changes.items).sum()))
    files = {each: scores.folder / f"{each}-{name}.parquet" for each in (ITEMS, ITEM_KEYS)}
    write_parquet(
        files[ITEMS], sort_by_unit(pa.concat_tables([others, growing, whole]), capability)
    )
    write_parquet(files[ITEM_KEYS], pa.Table.from_pandas(changes.items, preserve_index=False))
    log.info("%s", f"scored {changes.is_stale.sum():,} of {len(changes.items):,} items")
    return files


def _questions(
    job: Job, request: Request, index: pd.DataFrame, changes: Changes, is_wanted: Array
) -> Iterator[Question]:
    rows, described = index[is_wanted], request.items
    needs = read_needs(job.workspace, job.capability.needs, rows)

    def request_for(reviews: pd.DataFrame) -> Request:
        own = {
            need: scores.filter(is_about(scores, reviews[CAPABILITIES[need].unit_columns]))
            for need, scores in needs.items()
        }
        return with_upstream(request, own, reviews)

    tables = pieces.item_pieces(job.workspace, rows, changes.of_reviews[is_wanted], job.columns)
    for table in track(tables, "pieces", ceil(len(rows) / pieces.ROWS_A_PIECE)):
        yield table, request_for(to_frame(table.select(["review_id", *ITEM_KEY])))
    is_unreviewed = ~np.isin(changes.of_described, changes.of_reviews)
    if len(unreviewed := described[changes.is_stale[changes.of_described] & is_unreviewed]):
        nothing = Prepared(job.workspace).read(index[:0], job.columns)
        yield nothing, replace(request_for(index[:0]), items=unreviewed)


def _split(scores: pa.Table, items: pd.DataFrame) -> tuple[pa.Table, pa.Table]:
    """The rows of these items, and the others."""
    is_theirs = is_about(scores, items[ITEM_KEY])
    return scores.filter(is_theirs), scores.filter(pc.invert(is_theirs))
