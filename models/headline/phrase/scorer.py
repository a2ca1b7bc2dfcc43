"""Two linear models: a word's chance of being in the title, then a phrase's expected ROUGE-1."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from crowdvoice.models.headline.phrase.features import FeatureTables
from crowdvoice.models.headline.phrase.rates import Rates
from crowdvoice.models.state import Array

WEIGHTS_FILE = Path(__file__).with_name("built_in.json")
# Fewer titles than this only add to the built-in rates, and leave the built-in weights.
MIN_TO_FIT_WEIGHTS = 500
# In ROUGE units. A phrase's F1 is its overlap over its own length plus the title's.
TITLE_LENGTH = 3
DECIMALS = 5


@dataclass(frozen=True)
class Scorer:
    """The last of each model's weights is its bias."""

    rates: Rates
    word_weights: Array
    phrase_weights: Array

    @classmethod
    def fit(cls, tables: FeatureTables, titles: Sequence[str], rates: Rates) -> "Scorer":
        """`rates` has counted these titles."""
        from sklearn.linear_model import LogisticRegression, Ridge

        shares = tables.shares_in(titles)
        by_word = tables.word_features + rates.features(tables.words, shares)
        word_weights = _fit_linear(LogisticRegression(), by_word, shares >= 0.5)
        by_phrase = _phrase_features(tables, expit(_apply(word_weights, by_word)))
        return cls(
            rates, word_weights, _fit_linear(Ridge(), by_phrase, tables.overlaps_with(titles))
        )

    def taught(self, tables: FeatureTables, titles: Sequence[str]) -> "Scorer":
        shares = tables.shares_in(titles)
        rates = self.rates + Rates.of(tables.words, shares)
        if len(titles) < MIN_TO_FIT_WEIGHTS or len(set(shares >= 0.5)) < 2:
            return Scorer(rates, self.word_weights, self.phrase_weights)
        return Scorer.fit(tables, titles, rates)

    def scores(self, tables: FeatureTables) -> Array:
        by_word = tables.word_features + self.rates.features(tables.words)
        chances = expit(_apply(self.word_weights, by_word))
        return _apply(self.phrase_weights, _phrase_features(tables, chances))

    def as_json(self) -> dict[str, Any]:
        weights = {"words": self.word_weights.tolist(), "phrases": self.phrase_weights.tolist()}
        return weights | {"rates": self.rates.as_json()}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Scorer":
        weights = (np.array(saved[name]) for name in ("words", "phrases"))
        return cls(Rates.from_json(saved["rates"]), *weights)


@cache
def built_in_scorer(language: str) -> Scorer:
    """`crowdvoice/bench/headline/fit_weights.py` fits it."""
    fitted = json.loads(WEIGHTS_FILE.read_bytes())
    return Scorer.from_json(fitted[language])


def _phrase_features(tables: FeatureTables, chances: Array) -> list[Array]:
    units, size = chances * tables.words["size"].to_numpy(), tables.phrases["size"].to_numpy()
    held, firsts = tables.uses.indices, tables.uses.indptr[:-1]
    overlap = np.add.reduceat(units[held], firsts)
    of_reviews = np.bincount(tables.words["review"], units)
    expected = (
        overlap,
        overlap / size,
        overlap / (size + TITLE_LENGTH),
        overlap / of_reviews[tables.phrases["review"]],
        np.maximum.reduceat(chances[held], firsts),
    )
    return [*tables.phrase_features, *expected]


def _fit_linear(model: Any, columns: list[Array], targets: Array) -> Array:
    from sklearn.preprocessing import StandardScaler

    features = np.column_stack(columns)
    scaler = StandardScaler().fit(features)
    weights = model.fit(scaler.transform(features), targets).coef_.ravel() / scaler.scale_
    return np.append(weights, model.intercept_ - weights @ scaler.mean_).round(DECIMALS)


def _apply(weights: Array, columns: list[Array]) -> Array:
    """Not a matrix product, whose rounding would depend on the other rows."""
    scores: Array = np.full(len(columns[0]), weights[-1])
    for weight, column in zip(weights[:-1], columns, strict=True):
        scores += weight * column
    return scores
