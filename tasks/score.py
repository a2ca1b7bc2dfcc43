"""score: the champion predicts for each unit whose reviews, settings, code or model changed."""

import logging
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import read_parquet, to_frame, write_parquet
from crowdvoice.core.progress import track
from crowdvoice.core.schema import ITEM_KEY, ITEM_SCHEMA
from crowdvoice.models.model import Model, sort_by_unit
from crowdvoice.models.persistence import SavedModel, model_id, read_card, save_model
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request
from crowdvoice.store.tombstones import Tombstones, predates_forgetting
from crowdvoice.tasks.execution.catching_up import caught_up
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.mapping import map_pieces
from crowdvoice.tasks.execution.outcome import Outcome, attempt
from crowdvoice.tasks.storage import prepared as pieces
from crowdvoice.tasks.storage.code_hashes import capability_code, code_hash
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.provenance import provenance
from crowdvoice.tasks.storage.registry import CARD, CAUGHT_UP, Registry
from crowdvoice.tasks.storage.unit_keys import KEYS, UnitKeys, read_keys

log = logging.getLogger(__name__)

SCORES = "scores.parquet"

Piece = tuple[pa.Table, Request]


@dataclass(frozen=True)
class Predictor:
    """It travels to a cluster's workers as plain data, and each restores the model once."""

    saved: SavedModel

    @cached_property
    def model(self) -> Model:
        return self.saved.restored()

    def __call__(self, piece: Piece) -> pa.Table:
        reviews, request = piece
        return self.model.predict(to_frame(reviews), request)


def run(job: Job) -> None:
    registry, folder = Registry(job.workspace, job.name), job.workspace.scores(job.name)
    promotion, before = Outcome.load(registry.folder), job.need_folders
    # A failure to train, evaluate or promote leaves the champion as good as it was.
    if (
        promotion.state != "failed"
        or promotion.bars_champion
        or not registry.has_servable_champion()
    ):
        before = [registry.folder, *before]
    # Even if this stage fails, which would otherwise keep them.
    if predates_forgetting(job.workspace, folder / CARD):
        shutil.rmtree(folder, ignore_errors=True)
    attempt(job, "score", partial(_score, job), folder, *before)


def _score(job: Job) -> None:
    registry, prepared = Registry(job.workspace, job.name), Prepared(job.workspace)
    champion, serving = registry.champion_folder(), registry.serving_folder()
    assert champion is not None and serving is not None
    index = prepared.index(["review_id", *ITEM_KEY, "duplicate_of", "serial", "part", "row"])
    with replacing_folders(job.workspace.scratch, job.workspace.scores(job.name)) as [aside]:
        if model := caught_up(job, serving, index):
            save_model(model, aside / CAUGHT_UP)
        elif serving != champion:
            shutil.copytree(serving, aside / CAUGHT_UP)
        card: dict[str, Any] = {"model": champion.name, "options": job.options.for_prediction()}
        if (aside / CAUGHT_UP).exists():
            card[CAUGHT_UP] = model_id(serving := aside / CAUGHT_UP)
        _write_scores(job, index, serving, card, aside)


def _write_scores(
    job: Job, index: pd.DataFrame, model: Path, card: dict[str, Any], aside: Path
) -> None:
    folder, prepared = job.workspace.scores(job.name), Prepared(job.workspace)
    code = [*capability_code(job.capability), "crowdvoice/core"]
    card["basis"] = hash_values(card, code_hash(*code, "tasks/storage/unit_keys.py"))
    items = prepared.items() if job.capability.reads_items else to_frame(ITEM_SCHEMA.empty_table())
    keys = UnitKeys.of(job, index, items, card["basis"])

    tables, is_new = [job.capability.schema.empty_table()], np.ones(len(keys.units), bool)
    if (folder / CARD).exists() and read_json(folder / CARD).get("basis") == card["basis"]:
        old = read_keys(folder)
        is_new = ~keys.units["key"].isin(old["key"]).to_numpy()
        outdated = old.loc[~old["key"].isin(keys.units["key"]), job.capability.unit_columns]
        tables.append(_rows_but(folder / SCORES, outdated))
    if is_new.any():
        work = _pieces(job, index, items, keys, is_new)
        tables += map_pieces(Predictor(SavedModel.read(model)), work, job.settings.pipeline.cluster)

    made_from = provenance(job.workspace, job.settings, ["encoder", job.name], card["model"], code)
    card |= {"facts": read_card(model)["facts"], "made_from": made_from}
    card["forgettings"] = Tombstones.load(job.workspace).forgettings
    write_parquet(aside / SCORES, sort_by_unit(pa.concat_tables(tables), job.capability), made_from)
    write_parquet(aside / KEYS, pa.Table.from_pandas(keys.units, preserve_index=False))
    write_json(aside / CARD, card)
    log.info("%s", f"scored {is_new.sum():,} of {len(is_new):,} {job.capability.unit}s")


def _pieces(
    job: Job, index: pd.DataFrame, items: pd.DataFrame, keys: UnitKeys, is_new: Array
) -> Iterator[Piece]:
    is_wanted = is_new[keys.of_reviews]
    rows = index[is_wanted]
    if job.capability.unit == "review":
        tables = pieces.review_pieces(job.workspace, rows, job.columns)
    else:
        tables = pieces.item_pieces(job.workspace, rows, keys.of_reviews[is_wanted], job.columns)
    for table in track(tables, "pieces", ceil(len(rows) / pieces.ROWS_A_PIECE)):
        units = to_frame(table.select(["review_id", *ITEM_KEY]))
        yield table, _request(job, units, items.merge(units[ITEM_KEY].drop_duplicates()))
    unreviewed = items[is_new[keys.of_items] & ~np.isin(keys.of_items, keys.of_reviews)]
    if len(unreviewed):
        nothing = Prepared(job.workspace).read(index[:0], job.columns)
        yield nothing, _request(job, to_frame(nothing), unreviewed)


def _request(job: Job, rows: pd.DataFrame, items: pd.DataFrame) -> Request:
    request = job.scoring_request(rows, items)
    return replace(request, cache=None) if job.settings.pipeline.cluster.address else request


def _rows_but(path: Path, units: pd.DataFrame) -> pa.Table:
    scores, gone = read_parquet(path), pa.Table.from_pandas(units, preserve_index=False)

    def names(table: pa.Table) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(*(table[x].cast(pa.string()) for x in units), "\x1f")

    return scores.filter(pc.invert(pc.is_in(names(scores), names(gone))))
