"""The mentions of the analysed reviews, which wait on disk and are read a partition at a time.

They are only ever read in order, and a database would take longer to load them than that does.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from crowdvoice.core.ragged import paired


class Mentions:
    """Each has its review's `place`, `row`, `domain`, `item`, `language` and `credibility`.

    Its `turn` settles ties: the newest review's first span goes first. A span `is_shared` if
    several themes have it.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._files = folder, list[Path]()

    def add(self, mentions: pd.DataFrame) -> None:
        """The next partition's, by place. Only `language` may have categories of its own."""
        self._files.append(path := self._folder / f"mentions-{len(self._files)}.arrow")
        within = 2 * mentions["start"] + (mentions["field"] == "text")
        turns = pd.Index(paired(mentions["row"].to_numpy(), within.to_numpy()))
        whole = mentions.assign(turn=turns, is_shared=turns.duplicated(keep=False))
        whole.to_feather(path, compression="uncompressed")
        self.kinds = whole.dtypes

    def read(self, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
        return (pd.read_feather(path, list(columns), use_threads=False) for path in self._files)
