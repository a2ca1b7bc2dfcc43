"""Finds the themes of one domain in one language. docs/themes.md gives the steps."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.nlp.clauses import Clauses
from crowdvoice.models.nlp.lexicon import token_scores
from crowdvoice.models.nlp.matching import Matcher
from crowdvoice.models.nlp.subjects import BuiltIn
from crowdvoice.models.state import Array
from crowdvoice.models.themes.census import Census
from crowdvoice.models.themes.grouping import Grouping, without_mood
from crowdvoice.models.themes.mentions import raised_terms
from crowdvoice.models.themes.products import ItemWords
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
    """Training reviews' clauses about their items, and what the items call themselves."""

    clauses: Clauses
    items: ItemWords


@dataclass(frozen=True)
class Discovery:
    """`embed` gives clauses' topic vectors. Without it, no doubtful word counts."""

    reading: Reading
    census: Census
    known: BuiltIn
    embed: Callable[[pd.DataFrame], Array] | None
    merges_twins: bool = False

    def themes(self, previous: Mapping[str, str]) -> list[Theme]:
        """`previous` maps terms to the keys that their themes had."""
        least = max(ceil(MIN_SHARE * self.census.reviews), 1 + (self.census.reviews > FEW_REVIEWS))
        nouns = self.census.subjects(max(least, MIN_NOUN_REVIEWS))
        nouns = [term for term in nouns if term not in self.known.sure][:MAX_NOUNS]
        # An old theme's first term goes first, so that it keeps its id.
        nouns.sort(key=lambda term: previous.get(term) != term)
        theme_of = self.known.sure | self._group(nouns, least, previous)
        review = self.reading.clauses["review"].tolist()
        raised = dict.fromkeys((theme_of[term], review[at]) for term, at in self._uses(theme_of))
        counts = Counter(key for key, _ in raised)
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
    ) -> tuple[dict[str, list[int]], dict[str, list[int]], Counter[str]]:
        """The first clauses of each built-in subject and each other term; each subject's count."""
        subjects: dict[str, list[int]] = defaultdict(list)
        terms: dict[str, list[int]] = defaultdict(list)
        for term, clause in self._uses(wanted):
            if term in self.known.sure:
                subjects[self.known.sure[term]].append(clause)
            else:
                terms[term].append(clause)
        counts = Counter({name: len(each) for name, each in subjects.items()})
        return self._first(subjects, CLAUSES_A_SUBJECT), self._first(terms, CLAUSES_A_TERM), counts

    def _first(self, groups: dict[str, list[int]], most: int) -> dict[str, list[int]]:
        is_long = (np.diff(self.reading.clauses.tokens.sentence_edges) > MAX_SAMPLE_WORDS).tolist()
        return {
            key: sorted(clauses, key=is_long.__getitem__)[:most]
            for key, clauses in sorted(groups.items())
        }

    def _centres(self, *samples: dict[str, list[int]]) -> list[dict[str, Array]]:
        assert self.embed
        texts = self.reading.clauses["text"]
        by_text = {texts[at]: at for sample in samples for each in sample.values() for at in each}
        if not by_text:
            return [{} for _ in samples]
        clauses = self.reading.clauses.take(np.array(list(by_text.values())))
        topics = without_mood(self.embed(clauses.as_rows()), token_scores(clauses.tokens))
        vectors = dict(zip(by_text, topics, strict=True))
        return [
            {
                key: unit(np.mean([vectors[text] for text in texts[each]], axis=0))
                for key, each in sample.items()
            }
            for sample in samples
        ]

    def _uses(self, wanted: Collection[str]) -> Iterator[tuple[str, int]]:
        """Each term that is raised, with its clause's number."""
        clauses, sure = self.reading.clauses, self.known.sure
        domain = np.zeros(len(clauses.table), int)
        terms, clause = raised_terms(clauses.tokens, domain, Matcher([wanted]), sure)
        counts = self.reading.items.may_raise(terms, clauses["review"][clause], sure)
        return zip(terms[counts], clause[counts].tolist(), strict=True)
