"""Keeps a file of scores for each prepared file, and writes only those whose reviews changed."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_hexdigest

from crowdvoice.core.parquet import read_parquet, write_parquet
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.training.context import Request
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.execution.mapping import do_pieces
from crowdvoice.tasks.scoring.predictor import Predictor, Question, read_needs, with_upstream
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.scores import KEY, Scores, keys_of, scored_keys

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Piece:
    """A prepared file's rows of the index. Those that are not `is_new` have scores in `earlier`."""

    target: Path
    rows: pd.DataFrame
    earlier: list[Path]

    @property
    def new(self) -> pd.DataFrame:
        return self.rows[self.rows["is_new"]]


@dataclass(frozen=True)
class Scoring:
    workspace: Workspace
    needs: tuple[str, ...]
    columns: list[str]
    request: Request
    predictor: Predictor

    def read(self, piece: Piece) -> Question:
        new = piece.new
        request = with_upstream(self.request, read_needs(self.workspace, self.needs, new), new)
        return Prepared(self.workspace).read(new, self.columns), request

    def compute(self, question: Question) -> pa.Table:
        return self.predictor(question)

    def write(self, piece: Piece, output: pa.Table) -> None:
        """In the prepared file's order. A review's rows keep the order that its method gave."""
        new, keys = piece.new, pa.array(piece.rows[KEY.name])
        ids, new_keys = pa.array(new["review_id"], pa.string()), pa.array(new[KEY.name])
        found = output.append_column(KEY, new_keys.take(pc.index_in(output["review_id"], ids)))
        unanswered = new_keys.filter(pc.invert(pc.is_in(new_keys, found[KEY.name])))
        tables = [found, pa.table({KEY.name: unanswered}), *map(read_parquet, piece.earlier)]
        every = pa.concat_tables(tables, promote_options="default")
        places = pc.index_in(every[KEY.name], keys)
        order = pc.sort_indices(places)[: len(places) - places.null_count]
        write_parquet(piece.target, every.take(order))


def score_reviews(
    job: Job, index: pd.DataFrame, predictor: Predictor, basis: str
) -> dict[str, Path]:
    """The files, by prepared file. Those that an interrupted run finished are kept."""
    scores, keyed = Scores(job.workspace, job.name), index.assign(**{KEY.name: keys_of(index)})
    parts = {str(part): rows for part, rows in keyed.groupby("part", observed=True)}
    parts = {part: parts[part].sort_values("row") for part in sorted(parts)}
    files = {part: scores.folder / _name(part, rows, basis) for part, rows in parts.items()}
    pieces = list(_pieces(parts, files, scores.usable_files(basis)))
    count = sum(len(each.new) for each in pieces)
    work = Scoring(
        job.workspace, job.capability.needs, job.columns, job.scoring_request(), predictor
    )
    cluster = job.settings.pipeline.cluster
    do_pieces(work, pieces, job.workspace, cluster, predictor.processes_for(count))
    log.info("%s", f"scored {count:,} of {len(index):,} reviews")
    return files


def _name(part: str, rows: pd.DataFrame, basis: str) -> str:
    content = xxh3_64_hexdigest(basis.encode() + rows[KEY.name].to_numpy().tobytes())
    return f"{part.rpartition('-')[0]}-{content}.parquet"


def _pieces(
    parts: dict[str, pd.DataFrame], files: dict[str, Path], old: dict[str, Path]
) -> Iterator[Piece]:
    # A prepared file that has gone was packed into a new one.
    packed = {path: scored_keys([path]) for part, path in old.items() if part not in parts}
    for part, rows in parts.items():
        if not files[part].exists():
            keys = rows[KEY.name]
            held = (path for path, own in packed.items() if keys.isin(own).any())
            earlier = [old[part]] if part in old else list(held)
            yield Piece(files[part], rows.assign(is_new=~keys.isin(scored_keys(earlier))), earlier)
