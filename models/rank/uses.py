"""Which text uses which term."""

import numpy as np

from crowdvoice.models.nlp.ragged import Ragged, changes
from crowdvoice.models.state import Array


class Uses:
    """The cells of a sparse matrix, term by term. A text that repeats a term uses it once.

    Attributes:
        text: for each use.
        sizes: for each text, its number of terms.
        others: for each term, how many texts use it besides any one that does.
    """

    def __init__(self, terms: Ragged) -> None:
        self.text_count = len(terms.sizes)
        # A text's number takes the place of each hash's last bits, so one plain sort does it all.
        bits = self.text_count.bit_length()
        codes = terms.values >> bits << bits
        codes |= np.repeat(np.arange(self.text_count, dtype=np.uint64), terms.sizes)
        codes.sort()
        codes = codes[changes(codes)]
        self._starts = np.flatnonzero(changes(codes >> bits))
        self._users = np.append(self._starts[1:], len(codes)) - self._starts
        codes &= (1 << bits) - 1
        self.text, self.others = codes.view(np.int64), self._users - 1.0
        self.sizes = np.bincount(self.text, minlength=self.text_count)

    def by_use(self, of_terms: Array) -> Array:
        return np.repeat(of_terms, self._users)

    def sum_by_text(self, of_uses: Array) -> Array:
        return np.bincount(self.text, of_uses, self.text_count).astype(float)

    def sum_by_term(self, of_uses: Array) -> Array:
        return np.add.reduceat(of_uses, self._starts)
