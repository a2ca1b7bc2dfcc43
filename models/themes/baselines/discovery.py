"""Finds the themes of one domain in one language, from built-in subjects and judged nouns."""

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
from crowdvoice.models.themes.baselines.mentions import raised_terms
from crowdvoice.models.themes.baselines.noun_statistics import NounStatistics
from crowdvoice.models.themes.baselines.products import ItemWords
from crowdvoice.models.themes.baselines.theme import Theme

# A theme needs this share of the domain's reviews, and a found noun also this many.
MIN_SHARE, MIN_NOUN_REVIEWS = 0.003, 3
# Only among so few is one review enough for a built-in subject.
FEW_REVIEWS = 50
MAX_NOUNS = 60
# Encoded for each doubtful word or noun, and for each built-in subject.
CLAUSES_A_TERM, CLAUSES_A_SUBJECT = 20, 40
# A longer clause is about too many things to stand for one of them.
MAX_SAMPLE_WORDS = 20
# Cosines between mean clauses. A found noun joins a theme from the first, and a doubtful word from
# the second, provided that no other theme is nearer by more than the lead.
TWIN_COSINE, DOUBTFUL_COSINE, OTHERS_LEAD = 0.55, 0.1, 0.15
# The Chinese encoder puts merely related subjects closer together.
CHINESE_TWIN_COSINE = 0.75
# What a term's old theme gains in cosine, so that more data moves few terms.
LOYALTY = 0.1


@dataclass(frozen=True)
class TrainingText:
    """Training reviews' clauses about their items, and what the items call themselves."""

    clauses: Clauses
    items: ItemWords


@dataclass(frozen=True)
class Discovery:
    """`embed` gives clauses' topic vectors. Without it, no doubtful word counts."""

    text: TrainingText
    statistics: NounStatistics
    known: BuiltIn
    embed: Callable[[pd.DataFrame], Array] | None
    merges_twins: bool = False

    def themes(self, previous: Mapping[str, str]) -> list[Theme]:
        """`previous` maps terms to the keys that their themes had."""
        least = max(
            ceil(MIN_SHARE * self.statistics.reviews), 1 + (self.statistics.reviews > FEW_REVIEWS)
        )
        nouns = self.statistics.subjects(max(least, MIN_NOUN_REVIEWS))
        nouns = [term for term in nouns if term not in self.known.sure][:MAX_NOUNS]
        # An old theme's first term goes first, so that it keeps its id.
        nouns.sort(key=lambda term: previous.get(term) != term)
        theme_of = self.known.sure | self._group(nouns, least, previous)
        review = self.text.clauses["review"].tolist()
        raised = dict.fromkeys((theme_of[term], review[at]) for term, at in self._uses(theme_of))
        counts = Counter(key for key, _ in raised)
        subjects = set(self.known.sure.values())
        return [
            Theme(
                key=key,
                name=key if key in subjects else self.statistics.spelling(key),
                terms=sorted(term for term in theme_of if theme_of[term] == key),
                reviews=count,
            )
            for key, count in counts.items()
            if count >= least
        ]

    def _group(self, nouns: list[str], least: int, previous: Mapping[str, str]) -> dict[str, str]:
        if self.embed is None:
            return {term: term for term in nouns}
        doubtful = set(self.known.doubtful) - self.statistics.usage.product_words()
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
        is_long = (np.diff(self.text.clauses.tokens.sentence_edges) > MAX_SAMPLE_WORDS).tolist()
        return {
            key: sorted(clauses, key=is_long.__getitem__)[:most]
            for key, clauses in sorted(groups.items())
        }

    def _centres(self, *samples: dict[str, list[int]]) -> list[dict[str, Array]]:
        assert self.embed
        texts = self.text.clauses["text"]
        by_text = {texts[at]: at for sample in samples for each in sample.values() for at in each}
        if not by_text:
            return [{} for _ in samples]
        clauses = self.text.clauses.take(np.array(list(by_text.values())))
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
        clauses, sure = self.text.clauses, self.known.sure
        domain = np.zeros(len(clauses.table), int)
        terms, clause = raised_terms(clauses.tokens, domain, Matcher([wanted]), sure)
        counts = self.text.items.may_raise(terms, clauses["review"][clause], sure)
        return zip(terms[counts], clause[counts].tolist(), strict=True)


class Grouping:
    """Groups terms by the clauses that they occur in. `theme_of` has each one's theme's key."""

    def __init__(self, centres: Mapping[str, Array], previous: Mapping[str, str]) -> None:
        self._centres = dict(centres)
        self._previous = previous
        self.theme_of: dict[str, str] = {}

    def add_doubtful(self, term: str, centre: Array, subjects: list[str]) -> None:
        cosines = self._cosines(term, centre)
        best = max(subjects, key=lambda subject: cosines.get(subject, -1))
        least = max(DOUBTFUL_COSINE, max(cosines.values(), default=0) - OTHERS_LEAD)
        if cosines.get(best, -1) >= least:
            self.theme_of[term] = best

    def add_noun(self, term: str, centre: Array, may_join: bool = True) -> None:
        """It joins its near-twin, or else starts a theme. A theme keeps its first term."""
        cosines = self._cosines(term, centre) if may_join else {}
        best = max(cosines, key=cosines.__getitem__, default=None)
        least = TWIN_COSINE if term.isascii() else CHINESE_TWIN_COSINE
        if best and cosines[best] >= least and self._previous.get(term) != term:
            self.theme_of[term] = best
        else:
            self.theme_of[term], self._centres[term] = term, centre

    def _cosines(self, term: str, centre: Array) -> dict[str, float]:
        old = self._previous.get(term)
        return {
            key: float(each @ centre) + LOYALTY * (key == old)
            for key, each in self._centres.items()
        }


def without_mood(topics: Array, moods: Array) -> Array:
    """Unit rows about their mean, less the direction from blame to praise."""
    centred = topics - topics.mean(axis=0)
    direction = unit((moods - moods.mean()) @ centred)
    return unit(centred - np.outer(centred @ direction, direction))
