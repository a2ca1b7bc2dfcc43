"""Keeps a file of scores for each prepared file, and writes only those whose reviews changed."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import read_parquet, to_frame, write_parquet
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.training.context import Request
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.mapping import do_pieces
from crowdvoice.tasks.scoring.predictor import Predictor, Question, read_needs, with_upstream
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.scores import KEY, KEYED_COLUMNS, Scores, keys_of, scored_keys

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Piece:
    """A prepared file, by its file of the `index`. Some of its scores may be in `earlier`."""

    index: Path
    target: Path
    earlier: list[Path]


@dataclass(frozen=True)
class Scoring:
    workspace: Workspace
    needs: tuple[str, ...]
    columns: list[str]
    request: Request
    predictor: Predictor

    def read(self, piece: Piece) -> Question:
        rows = self._index_of(piece, ["review_id", *ITEM_KEY, "part", "row"])
        new = rows[rows["is_new"]]
        request = with_upstream(self.request, read_needs(self.workspace, self.needs, new), new)
        return Prepared(self.workspace).read(new, self.columns), request

    def compute(self, question: Question) -> pa.Table:
        return self.predictor(question)

    def write(self, piece: Piece, output: pa.Table) -> None:
        """In the prepared file's order. A review's rows keep the order that its method gave."""
        rows = self._index_of(piece, ["review_id"])
        new, keys = rows[rows["is_new"]], pa.array(rows[KEY.name])
        ids, new_keys = pa.array(new["review_id"], pa.string()), pa.array(new[KEY.name])
        found = output.append_column(KEY, new_keys.take(pc.index_in(output["review_id"], ids)))
        unanswered = new_keys.filter(pc.invert(pc.is_in(new_keys, found[KEY.name])))
        tables = [found, pa.table({KEY.name: unanswered}), *map(read_parquet, piece.earlier)]
        every = pa.concat_tables(tables, promote_options="default")
        places = pc.index_in(every[KEY.name], keys)
        order = pc.sort_indices(places)[: len(places) - places.null_count]
        write_parquet(piece.target, every.take(order))

    def _index_of(self, piece: Piece, columns: list[str]) -> pd.DataFrame:
        rows = to_frame(read_parquet(piece.index, [*columns, *KEYED_COLUMNS]))
        keys = keys_of(rows)
        return rows.assign(**{KEY.name: keys}, is_new=~np.isin(keys, scored_keys(piece.earlier)))


def score_reviews(job: Job, predictor: Predictor, basis: str) -> dict[str, Path]:
    """The files, by prepared file. Those that an interrupted run finished are kept."""
    scores, prepared = Scores(job.workspace, job.name), Prepared(job.workspace)
    old = scores.usable_files(basis)
    # A prepared file that has gone was packed into a new one.
    gone = (path for part, path in old.items() if not prepared.path_of(part).exists())
    packed = {path: scored_keys([path]) for path in gone}
    files, pieces, count = {}, [], 0
    for part, index in prepared.index_files().items():
        content = hash_values(basis, index.name)
        files[part] = scores.folder / f"{part.rpartition('-')[0]}-{content}.parquet"
        if not files[part].exists():
            keys = keys_of(to_frame(read_parquet(index, KEYED_COLUMNS)))
            held = (path for path, own in packed.items() if np.isin(keys, own).any())
            earlier = [old[part]] if part in old else list(held)
            pieces.append(Piece(index, files[part], earlier))
            count += len(keys) - int(np.isin(keys, scored_keys(earlier)).sum())
    work = Scoring(
        job.workspace, job.capability.needs, job.columns, job.scoring_request(), predictor
    )
    cluster = job.settings.pipeline.cluster
    do_pieces(work, pieces, job.workspace, cluster, predictor.processes_for(count))
    log.info("%s", f"scored {count:,} of {prepared.count():,} reviews")
    return files
