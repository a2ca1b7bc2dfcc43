"""A quick look at every line, so that phrases are sought only in those that promise a title."""

import numpy as np

from crowdvoice.core.ragged import Ragged
from crowdvoice.models.headline.phrase.features import sided_words
from crowdvoice.models.headline.phrase.rates import Rates
from crowdvoice.models.nlp.lexicon import word_valences
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.state import Array

# Tuned on development reviews, of whose tokens they keep under half.
TITLE_WORDS, LATENESS, LEAST_SHARE = 3, 0.3, 0.7
# What a word of the review's own side adds to its chance, from this valence on. Without it, far
# fewer headlines would give a verdict.
VERDICT_BONUS, FULL_VALENCE = 0.25, 2.0


def promising_lines(rates: Rates, lines: Lines, positives: Array) -> Array:
    """For each line, whether its promise is near the best in its review.

    That is the most that a title would keep of any few tokens in a row, and less in a later line.
    """
    tokens = lines.tokens
    agreements = np.outer(word_valences(tokens), [-1, 1]).ravel() / FULL_VALENCE
    by_word = rates.by_side(sided_words(tokens.words)) + VERDICT_BONUS * agreements.clip(0, 1)
    chances = by_word.take(2 * tokens.word + positives.take(tokens.review)) * lines.is_word
    sums = chances
    for _ in range(TITLE_WORDS - 1):
        sums = chances + np.roll(sums, 1) * ~tokens.opens_sentence
    promise = _maxima(sums, tokens.sentence_edges) / (1 + lines.number) ** LATENESS
    is_near: Array = promise >= LEAST_SHARE * _maxima(promise, tokens.review_edges)[lines.review]
    return is_near


def _maxima(values: Array, edges: Array) -> Array:
    return Ragged(values, np.diff(edges)).reduce(np.maximum, values)
