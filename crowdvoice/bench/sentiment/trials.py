"""One target domain of `bench sentiment`: what each system says of it, with its labels unseen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from crowdvoice.bench.fitting import System, context_for, request_for
from crowdvoice.bench.sentiment.sets import DomainSet
from crowdvoice.core.hashing import hash_fraction
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.encoder import WORD2VEC, choose_encoder
from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.needs import with_needs
from crowdvoice.models.sentiment.base import PolarityMethod
from crowdvoice.models.sentiment.labels import labels_of
from crowdvoice.models.sentiment.paper.ensemble import Committee, Ensemble
from crowdvoice.models.sentiment.paper.settings import EnsembleSettings
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.rows import distinct, main_language

SENTIMENT = CAPABILITIES["sentiment"]
WEIGHTING_RULES = ("paper", "repaired", "equal", "dwhc", "cpmda")
# What follows a system's name in the table, by its features.
FEATURES = {"ae-scl": "", "ae-scl-sr": " (SR)"}
POSITIVES_A_NEGATIVE = 9

# Named ways from a target's rows, which have no labels, to their probabilities, and to the
# least probability that makes each positive.
Predictor = Callable[[pd.DataFrame], tuple[Array, Array | float]]
Predictors = Iterator[tuple[str, Predictor]]


@dataclass(frozen=True)
class Trial:
    data: DomainSet
    domain: str
    vectors: Callable[[], WordVectors]
    seed: int = 0

    @cached_property
    def sources(self) -> pd.DataFrame:
        return distinct(self.data.reviews[self.data.reviews["domain"] != self.domain])

    @cached_property
    def target(self) -> pd.DataFrame:
        return self.data.reviews[self.data.reviews["domain"] == self.domain]

    @cached_property
    def happy_target(self) -> pd.DataFrame:
        """The target cut to 90% positive."""
        shuffled = self.target.sort_values("review_id", key=lambda ids: ids.map(hash_fraction))
        positive, negative = (shuffled[shuffled["label"] == label] for label in (1, 0))
        return pd.concat([positive, negative[: len(positive) // POSITIVES_A_NEGATIVE]])

    def ours_and_peers(self) -> Predictors:
        yield "adapted", self._refitted("adapted", self.sources)
        yield "adapted, no labels", self._refitted("adapted", self.sources[:0])
        yield "adapted, word2vec", self._refitted("adapted", self.sources, encoder=WORD2VEC)
        yield "encoder + logistic", self._encoder_and_logistic()
        for name in ("tfidf", "lexicon", "majority"):
            yield name, self._refitted(name, self.sources)

    def ensembles(self, features: Any) -> Predictors:
        """Each weighting rule, then each source alone, all on the same classifiers."""
        settings = EnsembleSettings(features=features)
        committee = Committee.fit(self.sources, self._all_text(), settings, self._context())
        rules = (System(rule, rule) for rule in WEIGHTING_RULES)
        singles = (System(f"from {x}", "single", {"source": x}) for x in committee.classifiers)
        for system in *rules, *singles:
            kind = SENTIMENT.method_class(system.method)
            method = cast(Ensemble, kind(kind.Settings(**system.settings)))
            method.convene(committee, self.sources)
            yield system.label + FEATURES[features], self._reweighed(method)

    def rival(self, system: System) -> Predictors:
        """It learns from the same text as the ensembles."""
        context = self._context()
        model = system.fit(SENTIMENT, self.sources, self._all_text(), context)
        method = cast(PolarityMethod, model.method)
        yield system.label, lambda rows: (method.probabilities(rows, context.request), 0.5)

    def _all_text(self) -> pd.DataFrame:
        return distinct(pd.concat([blind(self.target), blind(self.data.more_text)]))

    def _context(self, **more: Any) -> Context:
        return context_for(request_for(SENTIMENT), self.vectors, self.seed, **more)

    def _refitted(self, name: str, labelled: pd.DataFrame, **more: Any) -> Predictor:
        def predict(rows: pd.DataFrame) -> tuple[Array, Array]:
            context = with_needs(SENTIMENT, self.target, self._context(**more))
            model = System(name, name).fit(SENTIMENT, labelled, rows, context)
            method = cast(PolarityMethod, model.method)
            return method.probabilities(rows, context.request), method.cuts(rows)

        return predict

    def _reweighed(self, method: Ensemble) -> Predictor:
        def predict(rows: pd.DataFrame) -> tuple[Array, float]:
            method.adapt(distinct(rows), self.sources, self.seed)
            return method.classify(rows), 0.5

        return predict

    def _encoder_and_logistic(self) -> Predictor:
        """The plain way to use the same encoder: scikit-learn on the sources pooled."""
        context = self._context()
        encoder = choose_encoder(context, main_language(self.sources))
        classifier = make_pipeline(
            StandardScaler(), LogisticRegression(C=0.003, max_iter=500, class_weight="balanced")
        )
        classifier.fit(encoder.encode(self.sources, context.request), labels_of(self.sources))
        return lambda rows: (
            classifier.predict_proba(encoder.encode(rows, context.request))[:, 1],
            0.5,
        )


def blind(reviews: pd.DataFrame) -> pd.DataFrame:
    return reviews[list(SENTIMENT.columns)]
