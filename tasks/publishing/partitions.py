"""Groups the prepared files, in order of arrival, so that new reviews change only the last one."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from crowdvoice.core.parquet import count_rows, read_parquet, to_frame
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.scores import Scores

ROWS_A_PARTITION = 100_000


@dataclass(frozen=True)
class Partition:
    """Prepared files that follow each other. `parts` has their files of the index, by name."""

    prepared: Prepared
    parts: dict[str, Path]

    def index(self, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
        return (to_frame(read_parquet(path, columns)) for path in self.parts.values())


def plan_partitions(prepared: Prepared) -> list[Partition]:
    """At least one. Replaced rows count too, or a revision would move every later boundary."""
    partitions, held = [Partition(prepared, {})], 0
    for part, index in prepared.index_files().items():
        size = count_rows(prepared.path_of(part))
        if held and held + size > ROWS_A_PARTITION:
            partitions.append(Partition(prepared, {}))
            held = 0
        partitions[-1].parts[part] = index
        held += size
    return partitions


def files_by_partition(scores: Scores, partitions: Sequence[Partition]) -> list[list[Path]]:
    """Stale scores may be of a prepared file that has gone. Its name still says when it came."""
    starts = [min(each.parts) for each in partitions[1:]]
    found: list[list[Path]] = [[] for _ in partitions]
    for part, path in scores.files.items():
        found[bisect_right(starts, part)].append(path)
    return found
