"""The polarity that is built in: word lists that score a text, and labelled example sentences."""

import csv
import json
from functools import cache
from importlib.resources import files
from itertools import repeat

import numpy as np
import pandas as pd
from scipy.special import expit

from crowdvoice.core.text import PUNCTUATION, analyse
from crowdvoice.models.nlp.negation import NEGATIONS, lexicon_scope
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

# Complaints are politer than praise: they hold many kind words, and often only a bare "not".
NEGATIVE_WEIGHT, BARE_NEGATION = 1.5, -1.0
# "Not bad" is fainter praise than "not good" is blame.
NEGATED_POSITIVE, NEGATED_NEGATIVE = -1.0, -0.5
CHINESE_VALENCE = 2.0
# The first brings a typical review's score to about 0.5. The second turns a score into log-odds.
SCALE, SLOPE = 0.2, 3.0
# The lexicon's score of one plain word of praise or blame. A bare "not" is below it.
CLEAR_VERDICT = 0.3


def lexicon_probabilities(reviews: pd.DataFrame) -> Array:
    probabilities: Array = expit(SLOPE * lexicon_scores(reviews))
    return probabilities


def lexicon_scores(reviews: pd.DataFrame) -> Array:
    return token_scores(Tokens.of(reviews))


def token_scores(tokens: Tokens, precision: type = np.float32) -> Array:
    """For each review, the sum of its valences over the root of their number; 0 if it has none."""
    negates, is_negated = lexicon_scope(tokens)
    valences = word_valences(tokens)
    counts = np.flatnonzero(~tokens.tagged(PUNCTUATION) & (negates | (valences != 0)[tokens.word]))
    valence, is_negated = valences[tokens.word[counts]], is_negated[counts]
    review = tokens.review[counts]
    found = np.select(
        [negates[counts], is_negated & (valence > 0), is_negated, valence > 0],
        [
            BARE_NEGATION,
            NEGATED_POSITIVE * valence,
            NEGATED_NEGATIVE * valence - BARE_NEGATION,
            valence,
        ],
        NEGATIVE_WEIGHT * valence,
    )
    sums, sizes = (np.bincount(review, each, tokens.review_count) for each in (found, None))
    scores: Array = (SCALE * sums / np.sqrt(np.maximum(sizes, 1))).astype(precision)
    return scores


def word_valences(tokens: Tokens) -> Array:
    """For each of their distinct words."""
    return np.fromiter(map(_valence_table().get, tokens.words, repeat(0.0)), float)


def valence_of(token: str) -> float:
    return _valence_table().get(token, 0.0)


def is_polar(token: str) -> bool:
    return token in NEGATIONS or abs(valence_of(token)) >= 1


@cache
def _valence_table() -> dict[str, float]:
    """VADER's English words (Hutto and Gilbert, 2014), from -4 to 4, and our own Chinese ones."""
    lines = files("vaderSentiment").joinpath("vader_lexicon.txt").read_text("utf-8").splitlines()
    english = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    chinese = json.loads(files(__package__).joinpath("chinese_words.json").read_bytes())
    return {
        **{word: float(valence) for word, valence, *_ in english},
        **dict.fromkeys(chinese["positive"].split(), CHINESE_VALENCE),
        **dict.fromkeys(chinese["negative"].split(), -CHINESE_VALENCE),
    }


@cache
def built_in_examples(language: str) -> pd.DataFrame:
    pairs = json.loads(files(__package__).joinpath("examples.json").read_bytes())
    return pd.DataFrame(
        {"text": text, "sentences": analyse(text, language), "label": label}
        for pair in pairs[language]
        for text, label in zip(pair, (1, 0), strict=True)
    )


def contradicting(scores: Array, positives: Array) -> Array:
    """For each of the `token_scores`, whether its words clearly say the opposite."""
    return np.where(positives, -scores, scores) >= CLEAR_VERDICT
