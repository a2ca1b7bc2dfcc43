"""Reads the store's parts a batch at a time, and keeps only what the checks look at."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_hexdigest

from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.ids import strings
from crowdvoice.core.parquet import count_rows, iter_parquet
from crowdvoice.core.row_hashes import TELLING_TEXT_LENGTH
from crowdvoice.core.streams import rebatched
from crowdvoice.core.text import normalise, normalise_all
from crowdvoice.tasks.execution.machine import processes_for
from crowdvoice.tasks.execution.mapping import map_pieces
from crowdvoice.tasks.validation.profiles import PROFILED_COLUMNS, Profile, by_feed, profile_rows

ROWS_A_BATCH, TEXTS_AT_ONCE = 50_000, 2000
# A row takes so many times less work here than in the stages that `processes_for` is made for.
LIGHTER = 10


class Measured(NamedTuple):
    """Of a part, or of some of its rows."""

    path: Path
    rows: pd.DataFrame
    profiles: list[Profile]


def measure_parts(paths: Sequence[Path]) -> Generator[Measured, None, None]:
    """In their order. Each must have rows."""
    processes = processes_for(sum(map(rows_in, paths)) // LIGHTER)
    batches = (each for path in paths for each in _batches_of(path))
    measured = map_pieces(_measure, batches, ClusterSettings(), processes)
    for path, own in groupby(measured, attrgetter("path")):
        _, frames, profiles = zip(*own, strict=True)
        rows = pd.concat(frames, ignore_index=True)
        yield Measured(path, rows, by_feed(x for each in profiles for x in each))


def rows_in(path: Path) -> int:
    with _naming_damage(path):
        return count_rows(path)


def _batches_of(path: Path) -> Iterator[tuple[Path, pa.Table]]:
    with _naming_damage(path):
        for batch in iter_parquet(path, ["review_id", *PROFILED_COLUMNS], ROWS_A_BATCH):
            yield path, batch


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        raise RunFailedError(
            f"{path} is damaged ({error}). Delete it, and the next run restores it from journal/."
        ) from None


def _measure(piece: tuple[Path, pa.Table]) -> Measured:
    path, batch = piece
    values = pa.concat_tables(map(_checked_values, rebatched([batch], TEXTS_AT_ONCE)))
    return Measured(path, values.to_pandas(), list(profile_rows(batch)))


def _checked_values(batch: pa.Table) -> pa.Table:
    """The texts as hashes, so that a large part is never in memory whole."""
    texts = normalise_all(strings(batch["text"]))
    titles = batch["title"].fill_null("")
    plain = [text or normalise(titles[at].as_py()) for at, text in enumerate(texts)]
    hashes = [xxh3_64_hexdigest(text.encode()) if text else None for text in plain]
    checked = {
        "review_id": batch["review_id"],
        "source": batch["source"],
        "text": pa.array(hashes, pa.string()),
        "is_short": pa.array([len(text) < TELLING_TEXT_LENGTH for text in plain]),
        "rating_share": pc.divide(batch["rating"], batch["rating_max"]),
    }
    return pa.table(checked)
