"""Finds the themes of one domain in one language. docs/themes.md gives the steps."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from math import ceil

import numpy as np

from crowdvoice.models.digest.space import unit
from crowdvoice.models.sentiment.lexicon import lexicon_scores
from crowdvoice.models.state import Array
from crowdvoice.models.themes.census import Census
from crowdvoice.models.themes.clauses import Clause, as_rows
from crowdvoice.models.themes.grouping import Grouping, without_mood
from crowdvoice.models.themes.phrases import BuiltIn, raised_terms
from crowdvoice.models.themes.theme import Theme

# A theme needs this share of the domain's reviews, and a found noun also this many.
MIN_SHARE, MIN_NOUN_REVIEWS = 0.003, 3
# Only among so few is one review enough for a built-in subject.
FEW_REVIEWS = 50
MAX_NOUNS = 60
# Encoded for each doubtful word or noun, and for each built-in subject.
CLAUSES_A_TERM, CLAUSES_A_SUBJECT = 20, 40
# A longer clause is about too many things to stand for one of them.
MAX_SAMPLE_WORDS = 20


@dataclass(frozen=True)
class Reading:
    """A training review's clauses about its item, and what the item calls itself."""

    clauses: list[Clause]
    own_words: frozenset[str]


@dataclass(frozen=True)
class Discovery:
    """`embed` gives clauses' topic vectors. Without it, no doubtful word counts."""

    readings: list[Reading]
    census: Census
    known: BuiltIn
    embed: Callable[[list[Clause]], Array] | None
    merges_twins: bool = False

    def themes(self, previous: Mapping[str, str]) -> list[Theme]:
        """`previous` maps terms to the keys that their themes had."""
        least = max(ceil(MIN_SHARE * self.census.reviews), 1 + (self.census.reviews > FEW_REVIEWS))
        nouns = self.census.subjects(max(least, MIN_NOUN_REVIEWS))
        nouns = [term for term in nouns if term not in self.known.sure][:MAX_NOUNS]
        # An old theme's first term goes first, so that it keeps its id.
        nouns.sort(key=lambda term: previous.get(term) != term)
        theme_of = self.known.sure | self._group(nouns, least, previous)
        counts = Counter(
            key
            for reading in self.readings
            for key in {theme_of[t] for t, _ in self._uses(reading, theme_of)}
        )
        subjects = set(self.known.sure.values())
        return [
            Theme(
                key=key,
                name=key if key in subjects else self.census.spelling(key),
                terms=sorted(term for term in theme_of if theme_of[term] == key),
                reviews=count,
            )
            for key, count in counts.items()
            if count >= least
        ]

    def _group(self, nouns: list[str], least: int, previous: Mapping[str, str]) -> dict[str, str]:
        if self.embed is None:
            return {term: term for term in nouns}
        doubtful = set(self.known.doubtful) - self.census.usage.product_words()
        subjects, terms, counts = self._samples({*self.known.sure, *doubtful, *nouns})
        subjects = {name: each for name, each in subjects.items() if counts[name] >= least / 2}
        terms = {
            term: each
            for term, each in terms.items()
            if term in nouns or not subjects.keys().isdisjoint(self.known.doubtful[term])
        }
        subject_centres, centres = self._centres(subjects, terms)
        grouping = Grouping(subject_centres, previous)
        for term in sorted(doubtful.intersection(centres)):
            grouping.add_doubtful(term, centres[term], self.known.doubtful[term])
        for term in nouns:
            if term in centres and term not in grouping.theme_of:
                grouping.add_noun(term, centres[term], self.merges_twins)
        return grouping.theme_of

    def _samples(
        self, wanted: set[str]
    ) -> tuple[dict[str, list[Clause]], dict[str, list[Clause]], Counter[str]]:
        """The first clauses of each built-in subject and each other term; each subject's count."""
        subjects: dict[str, list[Clause]] = defaultdict(list)
        terms: dict[str, list[Clause]] = defaultdict(list)
        for reading in self.readings:
            for term, clause in self._uses(reading, wanted):
                if term in self.known.sure:
                    subjects[self.known.sure[term]].append(clause)
                else:
                    terms[term].append(clause)
        counts = Counter({name: len(each) for name, each in subjects.items()})
        return _first(subjects, CLAUSES_A_SUBJECT), _first(terms, CLAUSES_A_TERM), counts

    def _centres(self, *samples: dict[str, list[Clause]]) -> list[dict[str, Array]]:
        assert self.embed
        by_text = {c.text: c for sample in samples for each in sample.values() for c in each}
        if not by_text:
            return [{} for _ in samples]
        clauses = list(by_text.values())
        topics = without_mood(self.embed(clauses), lexicon_scores(as_rows(clauses)))
        vectors = dict(zip(by_text, topics, strict=True))
        return [
            {
                key: unit(np.mean([vectors[c.text] for c in each], axis=0))
                for key, each in sample.items()
            }
            for sample in samples
        ]

    def _uses(self, reading: Reading, wanted: Container[str]) -> Iterator[tuple[str, Clause]]:
        for clause in reading.clauses:
            for term in raised_terms(clause, wanted, self.known.sure):
                if term in self.known.sure or term not in reading.own_words:
                    yield term, clause


def _first(groups: dict[str, list[Clause]], most: int) -> dict[str, list[Clause]]:
    return {
        key: sorted(clauses, key=lambda clause: len(clause.words) > MAX_SAMPLE_WORDS)[:most]
        for key, clauses in sorted(groups.items())
    }
