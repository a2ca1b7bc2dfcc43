"""A classifier for each source, and for each domain their weights. Subclasses choose those."""

from abc import abstractmethod
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from crowdvoice.models.nlp.ngrams import Vocabulary
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.base import SourceWeights, SupervisedMethod
from crowdvoice.models.sentiment.corpus import Corpus
from crowdvoice.models.sentiment.labels import find_sources
from crowdvoice.models.sentiment.paper.settings import EnsembleSettings
from crowdvoice.models.sentiment.paper.source_classifier import (
    SourceClassifier,
    SourceTexts,
    fit_source,
)
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.rows import distinct, main_language

MAX_GRAMS = 100_000
# Weights are fitted on this many reviews of each of the largest domains. The rest get equal ones.
MAX_WEIGHED_REVIEWS, MAX_WEIGHED_DOMAINS = 2000, 12


@dataclass(frozen=True)
class Committee:
    """The sources' classifiers, which all the weighting rules share."""

    vocabulary: Vocabulary
    classifiers: dict[str, SourceClassifier]

    @classmethod
    def fit(
        cls,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        settings: EnsembleSettings,
        context: Context,
    ) -> "Committee":
        """A source's target is the domains with no labels; failing those, all other text."""
        corpus = Corpus.of(labelled, unlabelled, MAX_GRAMS)
        grams, sides, names = corpus.counts.sign(), corpus.sides, corpus.vocabulary.grams
        has_no_labels = ~corpus.reviews["domain"].isin(labelled["domain"]).to_numpy()
        classifiers = {}
        for place, (name, at) in enumerate(corpus.sources.items()):
            own = sides == place
            target = next(rows for rows in (has_no_labels, ~own, own) if rows.any())
            texts = SourceTexts(grams[at], corpus.labels[at], grams[own], grams[target])
            share = 1 / (len(corpus.sources) - place)
            classifiers[name] = fit_source(texts, names, settings, share, context)
        return cls(corpus.vocabulary, classifiers)

    def grams(self, reviews: pd.DataFrame) -> sparse.csr_array:
        return self.vocabulary.counts(Tokens.of(reviews)).sign()

    def log_odds(self, grams: sparse.csr_array) -> Array:
        """A column for each source."""
        return np.column_stack([each.log_odds(grams) for each in self.classifiers.values()])


@dataclass(frozen=True)
class Target:
    """A domain to weigh the sources for. `probabilities` has a column for each of `sources`."""

    grams: sparse.csr_array
    sources: Array
    probabilities: Array
    seed: int


class Ensemble(SupervisedMethod):
    """p = the sum over sources of weight * probability."""

    Settings = EnsembleSettings

    @abstractmethod
    def weigh(self, target: Target) -> Array:
        """A weight for each of the target's sources."""

    def study_sources(self, labelled: pd.DataFrame) -> dict[str, Array]:
        """What else the rule learns from the sources. It is kept as `self.learned`."""
        return {}

    def source_probabilities(self, grams: sparse.csr_array) -> Array:
        probabilities: Array = expit(self.committee.log_odds(grams).astype(float))
        return probabilities

    def review_weights(self, grams: sparse.csr_array, weights: Array) -> Array:
        """From each review's domain's weights, the review's own."""
        return weights

    def learn(self, labelled: pd.DataFrame, unlabelled: pd.DataFrame, context: Context) -> None:
        self.convene(Committee.fit(labelled, unlabelled, self.settings, context), labelled)
        self.adapt(distinct(pd.concat([labelled, unlabelled])), labelled, context.seed)

    def convene(self, committee: Committee, labelled: pd.DataFrame) -> None:
        self.committee = committee
        self.learned = self.study_sources(labelled)

    def adapt(self, text: pd.DataFrame, labelled: pd.DataFrame, seed: int) -> None:
        """Weigh the sources for each domain of `text`. Only those in its language take part."""
        spoken = np.array(
            [main_language(labelled.iloc[at]) for at in find_sources(labelled).values()]
        )
        self.weights: dict[str, list[float]] = {}
        groups = sorted(text.groupby("domain"), key=lambda group: -len(group[1]))
        for place, (name, rows) in enumerate(groups):
            sources = np.flatnonzero(spoken == main_language(rows))
            sources = sources if len(sources) else np.arange(len(spoken))
            weights = np.bincount(sources, minlength=len(spoken)) / len(sources)
            if place < MAX_WEIGHED_DOMAINS:
                grams = self.committee.grams(rows[:MAX_WEIGHED_REVIEWS])
                probabilities = self.source_probabilities(grams)[:, sources]
                weights[sources] = self.weigh(Target(grams, sources, probabilities, seed))
            self.weights[str(name)] = weights.tolist()

    def classify(self, reviews: pd.DataFrame) -> Array:
        grams, count = self.committee.grams(reviews), len(self.committee.classifiers)
        weights = np.array(
            [self.weights.get(name, [1 / count] * count) for name in reviews["domain"]]
        )
        weighted = self.source_probabilities(grams) * self.review_weights(grams, weights)
        probabilities: Array = weighted.sum(axis=1).clip(0, 1)
        return probabilities

    def source_weights(self) -> SourceWeights:
        names = self.committee.classifiers
        return {
            domain: dict(zip(names, each, strict=True)) for domain, each in self.weights.items()
        }

    def state(self) -> State:
        classifiers = self.committee.classifiers
        state = State(values={"sources": list(classifiers), "weights": self.weights})
        for number, classifier in enumerate(classifiers.values()):
            state |= State(asdict(classifier)).under(f"source {number}")
        learned = State(self.learned).under("learned")
        return super().state() | self.committee.vocabulary.state() | state | learned

    def restore(self, state: State) -> None:
        super().restore(state)
        classifiers = {
            name: SourceClassifier(**state.part(f"source {number}").arrays)
            for number, name in enumerate(state.values["sources"])
        }
        self.committee = Committee(Vocabulary.from_state(state), classifiers)
        self.weights, self.learned = state.values["weights"], state.part("learned").arrays
