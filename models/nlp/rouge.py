"""ROUGE as rouge-score computes it, with a tokeniser that keeps Chinese and accented letters."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from statistics import fmean

from crowdvoice.core.language import HAN

ROUGE_TYPES = ("rouge1", "rouge2", "rougeL")

# rouge-score's own tokeniser keeps only a-z and 0-9, so identical Chinese texts score 0.
_TOKEN = re.compile(f"[{HAN}]|[^\\W_{HAN}]+")
LONGEST_UNSTEMMED = 3


def tokenise(text: str) -> list[str]:
    """One token a Han character. English comes out exactly as from rouge-score with stemming."""
    tokens = _TOKEN.findall(text.lower())
    return [_stemmer()(token) if len(token) > LONGEST_UNSTEMMED else token for token in tokens]


def rouge(candidate: str, references: Sequence[str], part: str = "fmeasure") -> dict[str, float]:
    """ROUGE-1, -2 and -L F1, or "recall", out of 100: each the mean over the references."""
    said = tokenise(candidate)
    scores = zip(*(_scores(said, tokenise(each), part) for each in references), strict=True)
    return {kind: 100 * fmean(own) for kind, own in zip(ROUGE_TYPES, scores, strict=True)}


def mean_rouge(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
    """The mean of `rouge` over items."""
    scores = [rouge(*pair) for pair in zip(candidates, references, strict=True)]
    return {kind: fmean(score[kind] for score in scores) for kind in ROUGE_TYPES}


def _scores(said: list[str], wanted: list[str], part: str) -> Iterator[float]:
    words = Counter(said) & Counter(wanted)
    pairs = Counter(pairwise(said)) & Counter(pairwise(wanted))
    for matches, fewer in ((words.total(), 0), (pairs.total(), 1), (_lcs_length(said, wanted), 0)):
        precision, recall = (matches / max(len(each) - fewer, 1) for each in (said, wanted))
        yield recall if part == "recall" else 2 * precision * recall / (precision + recall or 1)


def _lcs_length(first: list[str], second: list[str]) -> int:
    """Of the longest common subsequence. A row of its table is one number's bits (Hyyrö, 2004)."""
    places: dict[str, int] = defaultdict(int)
    for at, token in enumerate(first):
        places[token] |= 1 << at
    row = whole = (1 << len(first)) - 1
    for token in second:
        matched = row & places[token]
        row = ((row + matched) | (row - matched)) & whole
    return len(first) - row.bit_count()


@cache
def _stemmer() -> Callable[[str], str]:
    # Importing NLTK takes seconds.
    from nltk.stem.porter import PorterStemmer

    return lru_cache(maxsize=100_000)(PorterStemmer().stem)
