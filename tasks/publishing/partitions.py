"""Groups the prepared files, in order of arrival, so that new reviews change only the last one."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
from xxhash import xxh3_64_hexdigest

from crowdvoice.core.parquet import count_rows
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.scores import KEYED_COLUMNS, Scores, keys_of

ROWS_A_PARTITION = 100_000


@dataclass(frozen=True)
class Partition:
    """Prepared files that follow each other, from the `first` in the index on.

    `parts` has their names, each with a hash that changes whenever one of its reviews does.
    """

    prepared: Prepared
    first: int
    parts: dict[str, str]

    def index(self, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
        return islice(self.prepared.index_by_part(columns, self.first), len(self.parts))


def plan_partitions(prepared: Prepared) -> list[Partition]:
    """At least one. Replaced rows count too, or a revision would move every later boundary."""
    partitions, held = [Partition(prepared, 0, {})], 0
    for number, rows in enumerate(prepared.index_by_part(["part", *KEYED_COLUMNS])):
        size = count_rows(prepared.path_of(part := rows["part"].iloc[0]))
        if held and held + size > ROWS_A_PARTITION:
            partitions.append(Partition(prepared, number, {}))
            held = 0
        partitions[-1].parts[part] = xxh3_64_hexdigest(keys_of(rows).tobytes())
        held += size
    return partitions


def files_by_partition(scores: Scores, partitions: Sequence[Partition]) -> list[list[Path]]:
    """Stale scores may be of a prepared file that has gone. Its name still says when it came."""
    starts = [min(each.parts) for each in partitions[1:]]
    found: list[list[Path]] = [[] for _ in partitions]
    for part, path in scores.files.items():
        found[bisect_right(starts, part)].append(path)
    return found
