"""The base of the methods that know only the words of their labelled reviews."""

from abc import abstractmethod

import numpy as np
import pandas as pd

from crowdvoice.models.interface import Method, UnsuitableError
from crowdvoice.models.nlp.lexicon import lexicon_probabilities
from crowdvoice.models.sentiment.base import PolarityMethod
from crowdvoice.models.sentiment.labels import find_sources, labels_of, rarer_count
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import distinct, language_of


class SupervisedMethod(PolarityMethod):
    """A review in a language with no labels gets the lexicon's verdict instead."""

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
