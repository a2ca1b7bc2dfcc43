"""How often titles repeat a word of their review: the word alone, and in its context."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from crowdvoice.core.ids import places_of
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
        for level, fallback in LEVELS.items():
            index, counts = self._by_level[level]
            kept, used = counts.take(_places(index, words, level), axis=1)
            if own_shares is not None:
                kept, used = (kept - own_shares).clip(min=0), (used - 1).clip(min=0)
            rates[level] = (kept + PRIOR_USES * rates[fallback]) / (used + PRIOR_USES)
        return [logit(rates[level]) for level in LEVELS]

    def as_json(self) -> dict[str, list[float]]:
        return dict(zip(self.counts.index, self.counts.round(2).to_numpy().tolist(), strict=True))

    @classmethod
    def from_json(cls, counts: dict[str, list[float]]) -> "Rates":
        return cls(pd.DataFrame(list(counts.values()), list(counts), ["kept", "used"]))

    @cached_property
    def _by_level(self) -> dict[tuple[str, ...], tuple[pd.MultiIndex, Array]]:
        """The keys taken apart, so that a look-up builds no string. The last counts are zeros."""
        found = {}
        for level in LEVELS:
            head = "|".join(level) + "|"
            own = self.counts[self.counts.index.astype(str).str.startswith(head)]
            rests = [key.removeprefix(head) for key in own.index.tolist()]
            # A neighbour may be a "|", but a word has none.
            split = str.split if level[0] == "word" else str.rsplit
            parts = [split(rest, "|", len(level) - 1) for rest in rests]
            columns = [[each[at] for each in parts] for at in range(len(level))]
            counts = np.vstack([own.to_numpy(float), [0, 0]]).T.copy()
            found[level] = pd.MultiIndex.from_arrays(columns), counts
        return found


def keys_of(words: pd.DataFrame, level: tuple[str, ...]) -> "pd.Series[str]":
    """As in "word|side|great|+"."""
    keys = "|".join(level) + "|" + words[level[0]].astype(str)
    return keys + "|" + words[level[1]].astype(str) if level[1:] else keys


def _places(index: pd.MultiIndex, words: pd.DataFrame, level: tuple[str, ...]) -> Array:
    """For each word, its place in the index; else -1."""
    # As numbers, since a MultiIndex takes five times as long to match another.
    known, wanted = np.zeros(len(index), np.int64), np.zeros(len(words), np.int64)
    for name, names, codes in zip(level, index.levels, index.codes, strict=True):
        column = words[name].cat
        own = places_of(column.categories, names)[column.codes]
        known, wanted = (x * (len(names) + 1) + y + 1 for x, y in ((known, codes), (wanted, own)))
    return pd.Index(known).get_indexer(pd.Index(wanted))
