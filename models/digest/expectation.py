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

from crowdvoice.core.text import ADJECTIVE, NOUN, PUNCTUATION
from crowdvoice.models.digest.document import Quote
from crowdvoice.models.state import Array
from crowdvoice.models.terms import stem

# The weights were fitted on items of this many reviews. In a larger one, shares stand for counts.
TYPICAL_REVIEWS = 8


@dataclass(frozen=True)
class Usage:
    """An item's words, or its word pairs, with a row of features for each."""

    grams: list[str]
    features: Array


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
