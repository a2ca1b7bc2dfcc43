"""ROUGE through rouge-score, with a tokeniser that keeps Chinese and accented letters."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from statistics import fmean
from typing import Any

from crowdvoice.core.language import HAN

ROUGE_TYPES = ("rouge1", "rouge2", "rougeL")

# rouge-score's own tokeniser keeps only a-z and 0-9, so identical Chinese texts score 0.
_TOKEN = re.compile(f"[{HAN}]|[^\\W_{HAN}]+")
LONGEST_UNSTEMMED = 3


class Tokeniser:
    """One token a Han character. English comes out exactly as from rouge-score with stemming."""

    def __init__(self) -> None:
        from nltk.stem.porter import PorterStemmer

        self._stem = lru_cache(maxsize=100_000)(PorterStemmer().stem)

    def tokenize(self, text: str) -> list[str]:
        tokens = _TOKEN.findall(text.lower())
        return [self._stem(token) if len(token) > LONGEST_UNSTEMMED else token for token in tokens]


def rouge(candidate: str, references: Sequence[str], part: str = "fmeasure") -> dict[str, float]:
    """ROUGE-1, -2 and -L F1, or "recall", out of 100: each the mean over the references."""
    scores = [_scorer().score(reference, candidate) for reference in references]
    return {kind: 100 * fmean(getattr(x[kind], part) for x in scores) for kind in ROUGE_TYPES}


def mean_rouge(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
    """The mean of `rouge` over items."""
    scores = [rouge(*pair) for pair in zip(candidates, references, strict=True)]
    return {kind: fmean(score[kind] for score in scores) for kind in ROUGE_TYPES}


@cache
def _scorer() -> Any:
    from rouge_score.rouge_scorer import RougeScorer

    return RougeScorer(ROUGE_TYPES, tokenizer=Tokeniser())
