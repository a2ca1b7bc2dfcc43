"""One target domain of `bench sentiment`: what each system says of it, with its labels unseen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from crowdvoice.bench.sentiment_sets import DomainSet
from crowdvoice.core.hashing import hash_fraction
from crowdvoice.core.settings import TrainingSettings
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.encoders.encoder import AUTO, WORD2VEC, choose_encoder
from crowdvoice.models.model import fit_model
from crowdvoice.models.sentiment.base import PolarityMethod
from crowdvoice.models.sentiment.ensemble.base import Committee, Ensemble
from crowdvoice.models.sentiment.ensemble.settings import EnsembleSettings
from crowdvoice.models.sentiment.rows import distinct, labels_of, language_of
from crowdvoice.models.state import Array
from crowdvoice.models.training import Context, Request, StepBudget
from crowdvoice.models.vectors import WordVectors

SENTIMENT = CAPABILITIES["sentiment"]
ENCODER = AUTO
WEIGHTING_RULES = ("paper", "repaired", "equal", "dwhc", "cpmda")
POSITIVES_A_NEGATIVE = 9

# From a target's rows, which have no labels, to their probabilities.
System = Callable[[pd.DataFrame], Array]


@dataclass(frozen=True)
class Trial:
    data: DomainSet
    domain: str
    vectors: Callable[[], WordVectors]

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

    def ours_and_peers(self) -> Iterator[tuple[str, System]]:
        yield "adapted", self._refitted("adapted", self.sources)
        yield "adapted, no labels", self._refitted("adapted", self.sources[:0])
        yield "adapted, word2vec", self._refitted("adapted", self.sources, WORD2VEC)
        yield "encoder + logistic", self._encoder_and_logistic()
        for name in ("tfidf", "lexicon", "majority"):
            yield name, self._refitted(name, self.sources)

    def ensembles(self, features: Any) -> Iterator[tuple[str, System]]:
        """Each weighting rule, then each source alone, all on the same classifiers."""
        settings = EnsembleSettings(features=features)
        text = distinct(pd.concat([blind(self.target), blind(self.data.more_text)]))
        committee = Committee.fit(self.sources, text, settings, self._context())
        for rule in WEIGHTING_RULES:
            method = cast(Ensemble, SENTIMENT.method_class(rule)(settings))
            method.convene(committee, self.sources)
            yield rule, self._reweighed(method)
        for name in committee.classifiers:
            kind = SENTIMENT.method_class("single")
            method = cast(Ensemble, kind(kind.Settings(source=name)))
            method.convene(committee, self.sources)
            yield f"from {name}", self._reweighed(method)

    def _context(self, encoder: str | None = None) -> Context:
        request = Request(SENTIMENT.Settings.model_validate({}), cache=EncodingCache.of_user())
        budget = StepBudget(TrainingSettings().max_steps)
        return Context(request, self.vectors, 0, budget, encoder or ENCODER)

    def _refitted(self, name: str, labelled: pd.DataFrame, encoder: str | None = None) -> System:
        def predict(rows: pd.DataFrame) -> Array:
            context = self._context(encoder)
            method = fit_model(SENTIMENT, name, labelled, rows, context).method
            return cast(PolarityMethod, method).probabilities(rows, context.request)

        return predict

    def _reweighed(self, method: Ensemble) -> System:
        def predict(rows: pd.DataFrame) -> Array:
            method.adapt(distinct(rows), self.sources, seed=0)
            return method.classify(rows)

        return predict

    def _encoder_and_logistic(self) -> System:
        """The plain way to use the same encoder: scikit-learn on the sources pooled."""
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        context = self._context()
        encoder = choose_encoder(context, str(pd.Series(language_of(self.sources)).mode()[0]))
        classifier = make_pipeline(StandardScaler(), LogisticRegression(C=0.003, max_iter=500))
        classifier.fit(encoder.encode(self.sources, context.request), labels_of(self.sources))
        return lambda rows: np.asarray(
            classifier.predict_proba(encoder.encode(rows, context.request))[:, 1]
        )


def blind(reviews: pd.DataFrame) -> pd.DataFrame:
    return reviews[list(SENTIMENT.columns)]
