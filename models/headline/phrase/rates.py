"""How often titles repeat a word of their review: the word alone, and in its context."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
import pandas as pd

from crowdvoice.core.ragged import paired
from crowdvoice.models.state import Array

# Each rate is by these columns of the words' table, and with few uses nears its fallback's.
LEVELS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("tag",): (),
    ("before",): (),
    ("after",): (),
    ("word",): ("tag",),
    ("word", "side"): ("word",),
    ("before", "word"): ("word", "side"),
    ("word", "after"): ("word", "side"),
}
USUAL_RATE, PRIOR_USES = 0.06, 20
MIN_USES = 3


@dataclass(frozen=True)
class Rates:
    """`counts` has, by a word's key, how many reviews `used` it and how many titles `kept` it."""

    counts: pd.DataFrame

    @classmethod
    def of(cls, words: pd.DataFrame, shares: Array) -> "Rates":
        own, by_level = words.assign(kept=shares, used=1.0), []
        for level in LEVELS:
            sums = own.groupby(list(level), observed=True)[["kept", "used"]].sum()
            by_level.append(sums.set_axis(keys_of(sums.reset_index(), level).array).sort_index())
        counts = pd.concat(by_level)
        return cls(counts[counts["used"] >= MIN_USES])

    def __add__(self, other: "Rates") -> "Rates":
        return Rates(self.counts.add(other.counts, fill_value=0))

    def features(self, words: pd.DataFrame, own_shares: Array | None = None) -> list[Array]:
        """Log odds by level. In training, `own_shares` takes each word's own title back out."""
        rates: dict[tuple[str, ...], Array] = {(): np.full(len(words), USUAL_RATE)}
        numbers = self._table.numbers_of(words)
        for level, fallback in LEVELS.items():
            kept, used = self._table.counts_of(numbers, level)
            if own_shares is not None:
                kept, used = (kept - own_shares).clip(min=0), (used - 1).clip(min=0)
            rates[level] = _smoothed(kept, used, rates[fallback])
        # SciPy's `logit` takes several times as long.
        return [np.log(rates[level] / (1 - rates[level])) for level in LEVELS]

    def by_side(self, words: pd.DataFrame) -> Array:
        """Rough rates, from only the `word` and the `side`."""
        table, numbers = self._table, self._table.numbers_of(words)
        alone = _smoothed(*table.counts_of(numbers, ("word",)), USUAL_RATE)
        return _smoothed(*table.counts_of(numbers, ("word", "side")), alone)

    def as_json(self) -> dict[str, list[float]]:
        return dict(zip(self.counts.index, self.counts.round(2).to_numpy().tolist(), strict=True))

    @classmethod
    def from_json(cls, counts: dict[str, list[float]]) -> "Rates":
        return cls(pd.DataFrame(list(counts.values()), list(counts), ["kept", "used"]))

    @cached_property
    def _table(self) -> "_Table":
        return _Table(self.counts)


class _Table:
    """The counts with their keys as numbers, so that a look-up builds no string."""

    def __init__(self, counts: pd.DataFrame) -> None:
        self._numbers: dict[str, int] = {}
        self._levels = {}
        for level in LEVELS:
            head = "|".join(level) + "|"
            own = counts[counts.index.astype(str).str.startswith(head)]
            # A neighbour may be a "|", but a word has none.
            split = str.split if level[0] == "word" else str.rsplit
            keys = (split(key[len(head) :], "|", len(level) - 1) for key in own.index.tolist())
            parts = [self._numbers.setdefault(x, len(self._numbers)) for key in keys for x in key]
            index = pd.Index(paired(*np.array(parts, np.int64).reshape(-1, len(level)).T))
            # The first counts are zeros, for the keys that are not known.
            kept, used = (np.append(0, own[name].to_numpy(float)) for name in ("kept", "used"))
            self._levels[level] = index, kept, used

    def numbers_of(self, words: pd.DataFrame) -> dict[str, Array]:
        """By column. What no key has gets -1."""
        numbers = {}
        for name, column in words.select_dtypes("category").items():
            found = map(self._numbers.get, column.cat.categories.tolist(), repeat(-1))
            numbers[str(name)] = np.fromiter(found, np.int64).take(column.cat.codes)
        return numbers

    def counts_of(self, numbers: dict[str, Array], level: tuple[str, ...]) -> tuple[Array, Array]:
        """For each word, how often its key was kept and used."""
        index, kept, used = self._levels[level]
        places = index.get_indexer(pd.Index(paired(*(numbers[x] for x in level)), copy=False)) + 1
        return kept.take(places), used.take(places)


def keys_of(words: pd.DataFrame, level: tuple[str, ...]) -> "pd.Series[str]":
    """As in "word|side|great|+"."""
    keys = "|".join(level) + "|" + words[level[0]].astype(str)
    return keys + "|" + words[level[1]].astype(str) if level[1:] else keys


def _smoothed(kept: Array, used: Array, fallback: Array | float) -> Array:
    rates: Array = (kept + PRIOR_USES * fallback) / (used + PRIOR_USES)
    return rates
