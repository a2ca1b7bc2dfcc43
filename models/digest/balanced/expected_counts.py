"""How often a person's summary of an item would use each word, given how its reviews use it."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from crowdvoice.core.ragged import changes, last_where
from crowdvoice.core.text import ADJECTIVE, NOUN, PUNCTUATION, TAGS
from crowdvoice.models.digest.document import Document
from crowdvoice.models.digest.sentences import Sentences
from crowdvoice.models.state import Array

WEIGHTS_FILE = Path(__file__).with_name("expected_counts.json")
# The weights were fitted on items of this many reviews. In a larger one, shares stand for counts.
TYPICAL_REVIEWS = 8
# A gram's code is its first stem's number, then that of its second plus one, or 0. A use's code
# goes on with its quote's number, so that one sort of plain numbers brings a gram's uses together.
_STEM_BITS, _QUOTE_BITS = 25, 13


@dataclass(frozen=True)
class GramUsage:
    """A document's grams, which are its words and its pairs of neighbouring words, as stems.

    Attributes:
        codes: of the grams, sorted.
        features: a column for each gram.
        gram, quote, earlier: for each use of a gram, the gram's number, its sentence, and how
            often the sentence has already used it. They are sorted in that order.
    """

    codes: Array
    features: Array
    gram: Array
    quote: Array
    earlier: Array

    @classmethod
    def of(cls, document: Document) -> "GramUsage":
        sentences = document.sentences
        token, quote = sentences.tokens_in(document.rows)
        stems, tags = sentences.stem[token].astype(np.int64), sentences.tokens.tag[token]
        is_word = tags != TAGS.index(PUNCTUATION)
        uses = _sorted_uses(stems[is_word], quote[is_word])
        code, quote = _split(uses, _QUOTE_BITS)
        opens_gram, review = changes(code), sentences.review[document.rows]
        codes, gram = code[opens_gram], np.cumsum(opens_gram) - 1
        users = np.bincount(gram, opens_gram | changes(review[quote]))
        scale = TYPICAL_REVIEWS / max(int(changes(review).sum()), TYPICAL_REVIEWS)
        features = [
            np.ones(len(codes)),
            np.log(scale * users),
            users == 1,
            np.log(np.bincount(gram) / users),
            *(_has_any(codes, stems[tags == TAGS.index(tag)]) for tag in (NOUN, ADJECTIVE)),
        ]
        earlier = np.arange(len(uses)) - last_where(changes(uses))
        return cls(codes, np.array(features), gram, quote, earlier)

    @property
    def is_pair(self) -> Array:
        """For each gram."""
        return _split(self.codes, _STEM_BITS)[1] > 0

    def spelled(self, stems: list[str]) -> list[str]:
        """Each gram, with a space between a pair's stems."""
        pairs = zip(*_split(self.codes, _STEM_BITS), strict=True)
        return [stems[one] + (f" {stems[other - 1]}" if other else "") for one, other in pairs]


class ExpectedCounts:
    """A Poisson regression. `crowdvoice/bench/digest/fit_weights.py` fits it on human summaries."""

    def __init__(self, sentences: Sentences) -> None:
        fitted, numbers = _fitted(), sentences.stem_numbers
        self._weights = np.array([fitted[length]["weights"] for length in "12"])
        leanings = {}
        for gram, leaning in (fitted["1"]["leanings"] | fitted["2"]["leanings"]).items():
            first, *second = (numbers.get(each, -1) for each in gram.split())
            if min([first, *second]) >= 0:
                leanings[first << _STEM_BITS | (second[0] + 1 if second else 0)] = leaning
        self._codes = np.array(list(leanings), np.int64)
        self._leanings = np.array(list(leanings.values()))

    def counts(self, usage: GramUsage) -> Array:
        """For each gram."""
        as_word, as_pair = np.einsum("lf,fg->lg", self._weights, usage.features)
        logs = np.where(usage.is_pair, as_pair, as_word)
        places = np.searchsorted(usage.codes, self._codes)
        is_used = np.append(usage.codes, -1)[places] == self._codes
        logs[places[is_used]] += self._leanings[is_used]
        counts: Array = np.exp(logs)
        return counts


def _sorted_uses(stems: Array, quote: Array) -> Array:
    words = stems << _STEM_BITS << _QUOTE_BITS | quote
    pairs = words[:-1] | (stems[1:] + 1) << _QUOTE_BITS
    return np.sort(np.concatenate([words, pairs[quote[:-1] == quote[1:]]]))


def _split(codes: Array, low_bits: int) -> tuple[Array, Array]:
    return codes >> low_bits, codes & (1 << low_bits) - 1


def _has_any(codes: Array, stems: Array) -> Array:
    first, second = _split(codes, _STEM_BITS)
    # Every pair's second stem is a gram too, so the last gram has the highest stem.
    is_listed = np.zeros(first[-1] + 2 if len(first) else 0, bool)
    is_listed[stems + 1] = True
    found: Array = is_listed[first + 1] | is_listed[second]
    return found


@cache
def _fitted() -> Any:
    return json.loads(WEIGHTS_FILE.read_bytes())
