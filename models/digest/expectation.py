"""How often a person's summary of an item would use each word, given how its reviews use it."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import pdtrc

from crowdvoice.core.text import ADJECTIVE, NOUN, PUNCTUATION
from crowdvoice.models.digest.document import Quote
from crowdvoice.models.state import Array
from crowdvoice.models.terms import stem

# The weights were fitted on items of this many reviews. In a larger one, shares stand for counts.
TYPICAL_REVIEWS = 8
MOST_USES = 5


@dataclass(frozen=True)
class Usage:
    """An item's words, or its word pairs, with a row of features for each."""

    grams: list[str]
    features: Array


@dataclass(frozen=True)
class Overlap:
    """What sentences add to a digest's expected overlap with a summary.

    Attributes:
        quote, gram, earlier: for each use of a word or pair, its sentence, its number, and how
            often the sentence has already used it.
        worth: by gram and k, the chance that a summary uses it more than k times.
    """

    quote: Array
    gram: Array
    earlier: Array
    worth: Array
    quote_count: int

    @classmethod
    def of(cls, quotes: list[Quote]) -> "Overlap":
        expected = expected_counts(quotes, 1) | expected_counts(quotes, 2)
        numbers = {gram: number for number, gram in enumerate(expected)}
        uses = []
        for at, quote in enumerate(quotes):
            tokens, tags = quote.sentence["tokens"], quote.sentence["tags"]
            counts = Counter(grams_of(tokens, tags, 1) + grams_of(tokens, tags, 2))
            uses += [(at, numbers[gram], k) for gram, n in counts.items() for k in range(n)]
        worth = pdtrc(np.arange(MOST_USES + 1), np.array(list(expected.values()))[:, None])
        worth[:, MOST_USES] = 0
        owner, gram, earlier = np.array(uses, dtype=int).reshape(-1, 3).T
        return cls(owner, gram, earlier, worth, len(quotes))

    def among(self, is_kept: Array) -> "Overlap":
        at = is_kept[self.quote]
        return Overlap(self.quote[at], self.gram[at], self.earlier[at], self.worth, len(is_kept))

    def nothing_said(self) -> Array:
        return np.zeros(len(self.worth), dtype=int)

    def after(self, said: Array, quote: int) -> Array:
        return said + np.bincount(self.gram[self.quote == quote], minlength=len(said))

    def gains(self, said: Array) -> Array:
        """For each sentence, given how often the digest has used each gram."""
        uses = np.minimum(said[self.gram] + self.earlier, MOST_USES)
        return np.bincount(self.quote, self.worth[self.gram, uses], self.quote_count)


def grams_of(tokens: Sequence[str], tags: Sequence[str], length: int) -> list[str]:
    words = [stem(token) for token, tag in zip(tokens, tags, strict=True) if tag != PUNCTUATION]
    return words if length == 1 else list(map(" ".join, pairwise(words)))


def measure_usage(quotes: list[Quote], length: int) -> Usage:
    users: dict[str, set[str]] = defaultdict(set)
    uses: Counter[str] = Counter()
    tagged: dict[str, set[str]] = defaultdict(set)
    for quote in quotes:
        tokens, tags = quote.sentence["tokens"], quote.sentence["tags"]
        for gram in grams_of(tokens, tags, length):
            users[gram].add(quote.review_id)
            uses[gram] += 1
        for token, tag in zip(tokens, tags, strict=True):
            tagged[tag].add(stem(token))
    reviews = len({quote.review_id for quote in quotes})
    scale = TYPICAL_REVIEWS / max(reviews, TYPICAL_REVIEWS)
    rows = [
        (
            1,
            np.log(scale * len(own)),
            len(own) == 1,
            np.log(uses[gram] / len(own)),
            not tagged[NOUN].isdisjoint(gram.split()),
            not tagged[ADJECTIVE].isdisjoint(gram.split()),
        )
        for gram, own in users.items()
    ]
    return Usage(list(users), np.array(rows, dtype=float).reshape(-1, 6))


def expected_counts(quotes: list[Quote], length: int) -> dict[str, float]:
    """A Poisson regression. `benchmarks/fit_digest.py` fits it on human summaries."""
    usage, fitted = measure_usage(quotes, length), _fitted()[str(length)]
    leanings = [fitted["leanings"].get(gram, 0.0) for gram in usage.grams]
    return dict(
        zip(usage.grams, np.exp(usage.features @ fitted["weights"] + leanings), strict=True)
    )


@cache
def _fitted() -> Any:
    return json.loads(files(__package__).joinpath("expectation.json").read_bytes())
