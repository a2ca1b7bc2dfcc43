"""What everyone else's comments say of a clause: which grade it tells, and how usual it is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from crowdvoice.core.text import PUNCTUATION, Sentence, tagged_tokens
from crowdvoice.models.state import Array
from crowdvoice.models.suggest.mosaic.clauses import SENTENCES_READ, Clause
from crowdvoice.models.suggest.works import GRADES, Comment
from crowdvoice.models.training.batching import both_ends

# A term's counts are pulled towards no preference, as if by this many more comments.
SMOOTHING = 2.0
# Words and their pairs repeat each other's evidence.
TERM_WEIGHT = 0.6
# In log odds: of the word lists' score, and of the grade that the clause's own comment has.
LEXICON_WEIGHT, OWN_GRADE = 2.0, 1.0


class NaiveBayes:
    """Naive Bayes over words and pairs, for one language, with every grade as likely as another."""

    def __init__(self, comments: Iterable[Comment]) -> None:
        self._counts: dict[int, Counter[str]] = {grade: Counter() for grade in (0, *GRADES)}
        for comment in comments:
            sentences = both_ends(comment.sentences, SENTENCES_READ)
            terms = {term for each in sentences for term in _terms(_words(each))}
            self._counts[comment.origin.grade].update(terms)
        sizes = np.array([self._counts[grade].total() for grade in GRADES])
        self._shares = (sizes + 1) / (sizes + 1).sum()

    def grade_chances(self, clause: Clause, own_grade: int) -> Array:
        """The clause's own comment is left out of the counts."""
        is_own = np.equal(GRADES, own_grade)
        counts = np.array([[self._counts[g][x] for g in GRADES] for x in _terms(clause.words)])
        others = np.maximum(counts - is_own, 0)
        # What a rare grade's count would be if the term told nothing is far below one.
        expected = others.sum(axis=1, keepdims=True) * self._shares
        odds = TERM_WEIGHT * np.log((others + SMOOTHING) / (expected + SMOOTHING)).sum(axis=0)
        leaning = LEXICON_WEIGHT * clause.lexicon_score * (np.array(GRADES) - 2)
        chances: Array = softmax(odds + leaning + OWN_GRADE * is_own)
        return chances

    def odd_pairs(self, words: Sequence[str]) -> int:
        """How many of its word pairs, with its start and end, nobody else has written."""
        pairs = map(" ".join, pairwise(["", *words, ""]))
        uses = [sum(counts[pair] for counts in self._counts.values()) for pair in pairs]
        return sum(count <= 1 for count in uses)


def _words(sentence: Sentence) -> list[str]:
    """A mark is an empty word, so that a pair can tell where clauses start and end."""
    return [
        "",
        *("" if tag == PUNCTUATION else token for token, tag in tagged_tokens(sentence)),
        "",
    ]


def _terms(words: Sequence[str]) -> list[str]:
    return [*filter(None, words), *map(" ".join, pairwise(words))]
