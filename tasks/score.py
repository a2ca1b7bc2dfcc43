"""score: the champion predicts for each unit whose reviews, settings, code or model changed."""

import logging
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from crowdvoice.core.files import read_parquet, to_frame, write_json, write_parquet
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_text, hash_values
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.tombstones import Tombstones, predates_forgetting
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.model import Model, sort_by_unit
from crowdvoice.models.storage import load_model, read_card
from crowdvoice.tasks.graph import code_hash
from crowdvoice.tasks.inputs import Job
from crowdvoice.tasks.mapping import map_pieces
from crowdvoice.tasks.outcome import attempt
from crowdvoice.tasks.prepared import Prepared, in_batches
from crowdvoice.tasks.provenance import provenance
from crowdvoice.tasks.registry import Registry

log = logging.getLogger(__name__)

ROWS_A_BATCH = 20_000
SCORES, KEYS, CARD = "scores.parquet", "keys.parquet", "scores.json"

# Rows of the index, and the described items that go with them.
Piece = tuple[pd.DataFrame, pd.DataFrame]


def run(job: Job) -> None:
    before = job.workspace.registry(job.name), *job.need_folders
    folder = job.workspace.scores(job.name)
    # Even if this stage fails, which would otherwise keep them.
    if predates_forgetting(job.workspace, folder / CARD):
        shutil.rmtree(folder, ignore_errors=True)
    attempt(job, "score", partial(_score, job), folder, *before)


def _score(job: Job) -> None:
    folder, unit = job.workspace.scores(job.name), job.capability.unit_columns
    champion = Registry(job.workspace, job.name).champion_folder()
    assert champion is not None
    card: dict[str, Any] = {"model": champion.name, "options": job.options.for_prediction()}
    index = Prepared(job.workspace).index()
    items = Prepared(job.workspace).items()[: None if job.capability.reads_items else 0]
    keys = _unit_keys(job, index, items, hash_values(card, code_hash("models", "crowdvoice/core")))

    is_scored = keys["key"].isin(_keys(folder)["key"] if (folder / KEYS).exists() else [])
    tables = [job.capability.schema.empty_table()]
    if is_scored.any():
        tables.append(_rows_of(read_parquet(folder / SCORES), keys.loc[is_scored, unit]))
    if not is_scored.all():
        pieces = _pieces(index, items, keys.loc[~is_scored, unit])
        tables += map_pieces(partial(_predict, job, load_model(champion)), pieces)

    scores = sort_by_unit(pa.concat_tables(tables), job.capability)
    made_from = provenance(job.workspace, job.settings, ["encoder", job.name], champion.name)
    card |= {"facts": read_card(champion)["facts"], "made_from": made_from}
    card["forgettings"] = Tombstones.load(job.workspace).forgettings
    with replacing_folders(job.workspace.scratch, folder) as [aside]:
        write_parquet(aside / SCORES, scores, made_from)
        write_parquet(aside / KEYS, pa.Table.from_pandas(keys, preserve_index=False))
        write_json(aside / CARD, card)
    log.info("%s", f"scored {(~is_scored).sum():,} of {len(keys):,} {job.capability.unit}s")


def _unit_keys(job: Job, index: pd.DataFrame, items: pd.DataFrame, basis: str) -> pd.DataFrame:
    """For each unit, a hash of all that its prediction depends on."""
    marks = index["part"] + index["review_id"] + "\x1f" + index["duplicate_of"].fillna("")
    for need, folder in zip(job.capability.needs, job.need_folders, strict=True):
        on = CAPABILITIES[need].unit_columns
        marks += index[on].merge(_keys(folder), how="left", on=on)["key"].fillna("")
    unit = job.capability.unit_columns
    marked = index[unit].assign(mark=marks)
    if len(items):
        described = items[unit].assign(mark=list(map(repr, items.itertuples(index=False))))
        marked = pd.concat([marked, described])
    units = marked.groupby(unit)["mark"]
    return units.agg(lambda rows: hash_text("\x1e".join([basis, *rows]))).reset_index(name="key")


def _pieces(index: pd.DataFrame, items: pd.DataFrame, units: pd.DataFrame) -> Iterator[Piece]:
    for batch in in_batches(index.merge(units), list(units.columns), ROWS_A_BATCH):
        yield batch, items.merge(batch[ITEM_KEY].drop_duplicates())
    if len(items):
        reviewed = pd.MultiIndex.from_frame(index[ITEM_KEY])
        unreviewed = units[~pd.MultiIndex.from_frame(units).isin(reviewed)]
        yield index[:0], items.merge(unreviewed)


def _keys(folder: Path) -> pd.DataFrame:
    return to_frame(read_parquet(folder / KEYS))


def _rows_of(scores: pa.Table, units: pd.DataFrame) -> pa.Table:
    owners = pd.MultiIndex.from_frame(to_frame(scores.select(list(units.columns))))
    return scores.filter(owners.isin(pd.MultiIndex.from_frame(units)))


def _predict(job: Job, model: Model, piece: Piece) -> pa.Table:
    index, items = piece
    rows = to_frame(Prepared(job.workspace).read(index, job.columns))
    return model.predict(rows, job.request(rows, items))
