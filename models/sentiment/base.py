"""The base of every sentiment method: it gives probabilities, and this turns them into rows."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.models.interface import Method, UnsuitableError
from crowdvoice.models.nlp.lexicon import lexicon_probabilities
from crowdvoice.models.nlp.opinions import review_log_odds
from crowdvoice.models.sentiment.labels import find_sources, labels_of, rarer_count
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import distinct, language_of

DECIMALS = 4
# A longer review has a tone even where no one span is an opinion.
LONG_CHARACTERS = 200

# For each domain, the share of its verdict that each source has.
SourceWeights = dict[str, dict[str, float]]


class PolarityMethod(Method):
    @abstractmethod
    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        """Each review's probability of being positive."""

    def source_weights(self) -> SourceWeights:
        return {}

    def reads(self, reviews: pd.DataFrame) -> Array:
        """Whether it can judge each review. The others are judged by their opinions."""
        return reviews["language"].isin(SUPPORTED_LANGUAGES).to_numpy()

    def cuts(self, reviews: pd.DataFrame) -> Array:
        """For each review, the least probability that makes it positive."""
        return np.full(len(reviews), 0.5)

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        by_opinions, is_read = review_log_odds(reviews, request.upstream), self.reads(reviews)
        p_positive = expit(by_opinions)
        if is_read.any():
            p_positive[is_read] = self.probabilities(reviews[is_read], request)
        is_long = reviews["text"].str.len().to_numpy() >= LONG_CHARACTERS
        is_known = is_long & reviews["language"].isin(SUPPORTED_LANGUAGES).to_numpy()
        p_positive = np.where(np.isnan(by_opinions) & ~is_known, np.nan, p_positive).round(DECIMALS)
        named = np.where(p_positive >= self.cuts(reviews), "positive", "negative")
        return pd.DataFrame(
            {
                "review_id": reviews["review_id"].array,
                "p_positive": p_positive,
                "sentiment": pd.Series(named, dtype=str).mask(np.isnan(p_positive)),
            }
        )

    def facts(self) -> dict[str, Any]:
        weights = {
            domain: {source: round(weight, 3) for source, weight in sources.items()}
            for domain, sources in sorted(self.source_weights().items())
        }
        return {"source_weights": weights}


class SupervisedMethod(PolarityMethod):
    """It knows only its labelled reviews' words. Another language gets the lexicon's verdict."""

    @abstractmethod
    def learn(self, labelled: pd.DataFrame, unlabelled: pd.DataFrame, context: Context) -> None:
        """The rows are distinct and in a fixed order, and `labelled` has a source."""

    @abstractmethod
    def classify(self, reviews: pd.DataFrame) -> Array: ...

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        labelled = distinct(labelled)
        if not find_sources(labelled):
            raise UnsuitableError(
                "This method needs reviews labelled or rated both positive and negative. Give "
                "some with --train, or use the method `adapted`, which needs none."
            )
        labels, languages = labels_of(labelled), language_of(labelled)
        self.languages = [
            str(x) for x in np.unique(languages) if rarer_count(labels[languages == x])
        ]
        self.learn(labelled, distinct(unlabelled), context)

    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        probabilities = self.classify(reviews)
        foreign = ~np.isin(language_of(reviews), self.languages)
        probabilities[foreign] = lexicon_probabilities(reviews[foreign])
        return probabilities

    def state(self) -> State:
        return State(values={"languages": self.languages})

    def restore(self, state: State) -> None:
        self.languages = state.values["languages"]


def fit_logistic(rows: object, labels: Array, strength: float) -> Array:
    """The weights, and last the bias, with both labels weighing the same. `strength` is C."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(
        C=strength, class_weight="balanced", solver="liblinear", random_state=0
    )
    model.fit(rows, labels)
    return np.append(model.coef_[0], model.intercept_).astype(np.float32)
