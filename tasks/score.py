"""score: the champion predicts for each unit whose reviews, settings, code or model changed."""

import logging
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

from crowdvoice.core.files import read_parquet, to_frame, write_json, write_parquet
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.hashing import hash_text, hash_values
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.model import Model, sort_by_unit
from crowdvoice.models.storage import load_model, read_card
from crowdvoice.tasks.graph import code_hash
from crowdvoice.tasks.inputs import Job
from crowdvoice.tasks.mapping import map_pieces
from crowdvoice.tasks.outcome import attempt
from crowdvoice.tasks.prepared import Prepared, in_batches
from crowdvoice.tasks.registry import Registry

log = logging.getLogger(__name__)

ROWS_A_BATCH = 20_000
SCORES, KEYS, CARD = "scores.parquet", "keys.parquet", "scores.json"


def run(job: Job) -> None:
    before = job.workspace.registry(job.name), *job.need_folders
    attempt("score", partial(_score, job), job.workspace.scores(job.name), *before)


def _score(job: Job) -> None:
    folder, unit = job.workspace.scores(job.name), job.capability.unit_columns
    champion = Registry(job.workspace, job.name).champion_folder()
    assert champion is not None
    card = {"model": champion.name, "options": job.options.for_prediction()}
    index = Prepared(job.workspace).index()
    keys = _unit_keys(job, index, hash_values(card, code_hash("models", "crowdvoice/core")))

    is_scored = keys["key"].isin(_keys(folder)["key"] if (folder / KEYS).exists() else [])
    tables = [job.capability.schema.empty_table()]
    if is_scored.any():
        tables.append(_rows_of(read_parquet(folder / SCORES), keys.loc[is_scored, unit]))
    if not is_scored.all():
        batches = in_batches(index.merge(keys.loc[~is_scored, unit]), unit, ROWS_A_BATCH)
        tables += map_pieces(partial(_predict, job, load_model(champion)), batches)

    with replacing_folders(job.workspace.scratch, folder) as [aside]:
        write_parquet(aside / SCORES, sort_by_unit(pa.concat_tables(tables), job.capability))
        write_parquet(aside / KEYS, pa.Table.from_pandas(keys, preserve_index=False))
        write_json(aside / CARD, card | {"facts": read_card(champion)["facts"]})
    log.info("%s", f"scored {(~is_scored).sum():,} of {len(keys):,} {job.capability.unit}s")


def _unit_keys(job: Job, index: pd.DataFrame, basis: str) -> pd.DataFrame:
    """For each unit, a hash of all that its prediction depends on."""
    marks = index["part"] + index["review_id"] + "\x1f" + index["duplicate_of"].fillna("")
    for need, folder in zip(job.capability.needs, job.need_folders, strict=True):
        on = CAPABILITIES[need].unit_columns
        marks += index[on].merge(_keys(folder), how="left", on=on)["key"].fillna("")
    units = marks.groupby([index[name] for name in job.capability.unit_columns])
    return units.agg(lambda rows: hash_text("\x1e".join([basis, *rows]))).reset_index(name="key")


def _keys(folder: Path) -> pd.DataFrame:
    return to_frame(read_parquet(folder / KEYS))


def _rows_of(scores: pa.Table, units: pd.DataFrame) -> pa.Table:
    owners = pd.MultiIndex.from_frame(to_frame(scores.select(list(units.columns))))
    return scores.filter(owners.isin(pd.MultiIndex.from_frame(units)))


def _predict(job: Job, model: Model, index: pd.DataFrame) -> pa.Table:
    rows = to_frame(Prepared(job.workspace).read(index, job.columns))
    return model.predict(rows, job.request(rows))
