"""Lets a champion learn from the reviews that came since the snapshot, without a retraining."""

import logging
from pathlib import Path

import pandas as pd

from crowdvoice.core.ids import are_among
from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.models.model import Model
from crowdvoice.models.persistence import load_model
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.scoring.predictor import read_needs, with_upstream
from crowdvoice.tasks.storage.prepared import Prepared

log = logging.getLogger(__name__)

MOST_RECENT_REVIEWS = 3000


def caught_up(job: Job, serving: Path, index: pd.DataFrame) -> Model | None:
    """The model in `serving` with what it learned, or None if there was nothing to learn."""
    if not job.capability.catches_up:
        return None
    seen = to_frame(read_parquet(job.workspace.snapshot / "members.parquet", ["review_id"]))
    new = index[index["duplicate_of"].isna() & ~are_among(index["review_id"], seen["review_id"])]
    if new.empty:
        return None
    prepared, ages = Prepared(job.workspace), ["posted_at", "collected_at"]
    order = to_frame(prepared.read(new, ages)).sort_values(ages, na_position="first").index
    recent = new.iloc[order[-MOST_RECENT_REVIEWS:].sort_values()]
    rows, model = to_frame(prepared.read(recent, job.columns)), load_model(serving)
    needs = read_needs(job.workspace, job.capability.needs, recent)
    if not model.catch_up(rows, with_upstream(job.scoring_request(), needs, rows)):
        return None
    log.info("learned something new from the latest %s reviews", f"{len(rows):,}")
    return model
