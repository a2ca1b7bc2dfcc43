"""Counting polar words: the one method that needs neither labels nor a download."""

import csv
import json
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from math import sqrt

import numpy as np
import pandas as pd
from scipy.special import expit

from crowdvoice.core.text import PUNCTUATION, Sentence
from crowdvoice.models.nlp.ragged import last_where
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.base import PolarityMethod
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request

NEGATIONS = frozenset(
    """not no never nothing nor neither cannot without hardly dont doesnt didnt cant wont isnt wasnt
    不 没 没有 别 不是 不太 不会 不够 不能 毫无 并不 从不 不要 没什么""".split()  # noqa: SIM905
)
NEGATION_REACH = 3
# Complaints are politer than praise: they hold many kind words, and often only a bare "not".
NEGATIVE_WEIGHT, BARE_NEGATION = 1.5, -1.0
# "Not bad" is fainter praise than "not good" is blame.
NEGATED_POSITIVE, NEGATED_NEGATIVE = -1.0, -0.5
CHINESE_VALENCE = 2.0
# A typical review's score is then about half of one, as the other sources' are.
SCALE, SLOPE = 0.2, 3.0


class Lexicon(PolarityMethod):
    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        return lexicon_probabilities(reviews)


def lexicon_probabilities(reviews: pd.DataFrame) -> Array:
    probabilities: Array = expit(SLOPE * lexicon_scores(reviews))
    return probabilities


def lexicon_scores(reviews: pd.DataFrame) -> Array:
    return token_scores(Tokens.of(reviews))


def token_scores(tokens: Tokens) -> Array:
    """`lexicon_score` for each review."""
    negates, is_negated = negations(tokens)
    valences = tokens.values(valence_of, float)
    counts = ~tokens.tagged(PUNCTUATION) & (negates | (valences != 0))
    valence, is_negated, review = valences[counts], is_negated[counts], tokens.review[counts]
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
    scores: Array = (SCALE * sums / np.sqrt(np.maximum(sizes, 1))).astype(np.float32)
    return scores


def negations(tokens: Tokens) -> tuple[Array, Array]:
    """For each token, whether it negates, and whether a negation before it reaches it."""
    is_word = ~tokens.tagged(PUNCTUATION)
    negates = tokens.values(_negates, bool) & is_word
    last = last_where(negates | ~is_word | tokens.opens_sentence)
    return negates, ~negates & negates[last] & (np.arange(len(last)) - last <= NEGATION_REACH)


def lexicon_score(sentences: Iterable[Sentence]) -> float:
    """The sum of a text's valences over the root of their number; 0 if it has none."""
    found = list(_valences(sentences))
    return SCALE * sum(found) / sqrt(max(len(found), 1))


def valence_of(token: str) -> float:
    return _valence_table().get(token, 0.0)


def is_polar(token: str) -> bool:
    return token in NEGATIONS or abs(valence_of(token)) >= 1


def _negates(token: str) -> bool:
    return token in NEGATIONS or token.endswith("n't")


def _valences(sentences: Iterable[Sentence]) -> Iterator[float]:
    table = _valence_table()
    for sentence in sentences:
        negated_until = -1
        for at, (token, tag) in enumerate(zip(sentence["tokens"], sentence["tags"], strict=True)):
            if tag == PUNCTUATION:
                negated_until = -1
            elif _negates(token):
                negated_until = at + NEGATION_REACH
                yield BARE_NEGATION
            elif (valence := table.get(token, 0.0)) and at <= negated_until:
                if valence > 0:
                    yield NEGATED_POSITIVE * valence
                else:
                    yield NEGATED_NEGATIVE * valence - BARE_NEGATION
            elif valence:
                yield valence if valence > 0 else NEGATIVE_WEIGHT * valence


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
