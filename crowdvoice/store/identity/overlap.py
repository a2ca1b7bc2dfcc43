"""What one file shares with each stored part. It settles the rows that say too little alone."""

from collections import Counter, defaultdict

import numpy as np
import numpy.typing as npt

from crowdvoice.store.identity.index import Numbers
from crowdvoice.store.identity.stored_rows import Place

# How far past the last shared row that is sure two exports may go on overlapping.
MARGIN_ROWS = 10


class Overlap:
    """Of each part: the rows that the file has too, each of which stands for one of its own.

    Attributes:
        numbering: the evidence that the file and a part give a review the same id.
        copies: how many rows the file surely repeats, other than by a given id.
        rows: how many rows the file has.
        has_telling_rows: whether any of them is signed, long or timed.
    """

    def __init__(self, sizes: tuple[int, ...]) -> None:
        self.sizes = sizes
        self.numbering: dict[int, float] = defaultdict(float)
        self.copies: Counter[int] = Counter()
        self.rows = 0
        self.has_telling_rows = False
        self._claimed: dict[int, npt.NDArray[np.bool_]] = {}
        self._spans: dict[int, tuple[int, int]] = {}

    @property
    def parts(self) -> list[int]:
        return list(self._claimed)

    def claim(self, part: int, rows: int | Numbers) -> None:
        if part < len(self.sizes):
            if part not in self._claimed:
                self._claimed[part] = np.zeros(self.sizes[part], bool)
            self._claimed[part][rows] = True
            if len(both := np.append(rows, self._spans.get(part, ()))):
                self._spans[part] = int(both.min()), int(both.max())

    def spans(self, place: Place) -> bool:
        """Whether the row lies in the stretch of its part that the file repeats."""
        part, row = place
        first, last = self._spans.get(part, (0, self.sizes[part]))
        return first - MARGIN_ROWS <= row <= last + MARGIN_ROWS

    def is_claimed(self, place: Place) -> bool:
        part, row = place
        return part in self._claimed and bool(self._claimed[part][row])

    def unclaimed(self, part: int) -> Numbers:
        if part in self._claimed:
            return np.flatnonzero(~self._claimed[part])
        return np.arange(self.sizes[part])
