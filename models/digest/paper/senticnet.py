"""How strongly a word carries feeling, of either sign, from SenticNet."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from statistics import fmean

from crowdvoice.models.nlp.terms import stem

# The package holds its tables as 40 MB of Python source, which takes far longer to import than to
# scan. Each pattern takes a one-word concept and its polarity value.
_TABLES = {
    "senticnet6.py": re.compile(r"^senticnet\['([^'_]+)'\] = \[(?:[^,]*, ){7}'([-\d.]+)'", re.M),
    "babel/senticnet_cn.py": re.compile(
        r'^senticnet\["([^"_]+)"\] = \[(?:[^,]*, ){6}([-\d.]+),', re.M
    ),
}


@dataclass(frozen=True)
class Lexicon:
    """|polarity| in [0, 1] by word stem, since SenticNet lists few inflected forms."""

    by_stem: dict[str, float]

    def intensities(self, words: Iterable[str]) -> list[float]:
        return [self.by_stem.get(stem(word), 0.0) for word in words]


@cache
def load_senticnet() -> Lexicon:
    """English and Chinese together. Words that share a stem share their mean."""
    found: dict[str, list[float]] = defaultdict(list)
    for name, pattern in _TABLES.items():
        source = files("senticnet").joinpath(name).read_text(encoding="utf-8")
        for word, polarity in dict(pattern.findall(source)).items():
            found[stem(word)].append(abs(float(polarity)))
    return Lexicon({key: round(fmean(values), 3) for key, values in found.items()})
