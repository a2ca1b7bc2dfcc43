"""How varied drafts are, and how much like real comments."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from crowdvoice.core.text import Sentence
from crowdvoice.models.suggest.wording import words_of


def word_pairs(texts: Iterable[str]) -> list[tuple[str, str]]:
    return [pair for text in texts for pair in pairwise(words_of(text))]


def pair_figures(drafts: Sequence[str], comments: Iterable[Sequence[Sentence]]) -> dict[str, float]:
    """Shares of the drafts' word pairs, out of 100."""
    pairs = word_pairs(drafts)
    real = {pair for own in comments for each in own for pair in pairwise(each["tokens"])}
    counts = {
        "distinct": len(set(pairs)),
        "real": sum(pair in real for pair in pairs),
        "distinct_and_real": len(real.intersection(pairs)),
    }
    return {name: 100 * count / len(pairs) for name, count in counts.items()}
