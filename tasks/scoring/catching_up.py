"""Lets a champion learn from the reviews that came since the snapshot, without a retraining."""

import logging
from pathlib import Path

from crowdvoice.core.database import open_database
from crowdvoice.core.parquet import to_frame
from crowdvoice.models.model import Model
from crowdvoice.models.persistence import load_model
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.scoring.predictor import read_needs, with_upstream
from crowdvoice.tasks.storage.members import Members
from crowdvoice.tasks.storage.prepared import Prepared

log = logging.getLogger(__name__)

MOST_RECENT_REVIEWS = 3000
RECENT = """
    FROM (
        SELECT review_id, domain, item_id, part, row, duplicate_of
        FROM indexed ANTI JOIN members USING (review_id) WHERE duplicate_of IS NULL
        ORDER BY posted_at DESC NULLS LAST, collected_at DESC NULLS LAST, review_id LIMIT $most
    ) ORDER BY part, row
"""


def caught_up(job: Job, serving: Path) -> Model | None:
    """The model in `serving` with what it learned, or None if there was nothing to learn."""
    if not job.capability.catches_up:
        return None
    prepared, tables = Prepared(job.workspace), Members(job.workspace).differences()
    with open_database(job.workspace.scratch) as database:
        recent = to_frame(database.table(RECENT, **tables, most=MOST_RECENT_REVIEWS))
    if recent.empty:
        return None
    rows, model = to_frame(prepared.read(recent, job.columns)), load_model(serving)
    needs = read_needs(job.workspace, job.capability.needs, recent)
    if not model.catch_up(rows, with_upstream(job.scoring_request(), needs, rows)):
        return None
    log.info("learned something new from the latest %s reviews", f"{len(rows):,}")
    return model
