"""The baselines that do not adapt: the majority, the lexicon and TF-IDF."""

import numpy as np
import pandas as pd
from scipy.special import expit

from crowdvoice.models.interface import Method, UnsuitableError
from crowdvoice.models.nlp.lexicon import lexicon_probabilities
from crowdvoice.models.nlp.ngrams import Vocabulary
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.base import (
    PolarityMethod,
    SourceWeights,
    SupervisedMethod,
    fit_logistic,
)
from crowdvoice.models.sentiment.calibration import smoothed_share
from crowdvoice.models.sentiment.labels import labels_of
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request

MAX_GRAMS = 200_000
STRENGTH = 10.0


class Majority(PolarityMethod):
    """Every review gets the share of positives among the labels."""

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.share = smoothed_share(labels_of(labelled))

    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        return np.full(len(reviews), self.share)

    def state(self) -> State:
        return State(values={"share": self.share})

    def restore(self, state: State) -> None:
        self.share = state.values["share"]


class Lexicon(PolarityMethod):
    """Counts polar words, and learns nothing."""

    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        return lexicon_probabilities(reviews)


class TfIdf(SupervisedMethod):
    """Logistic regression on all the sources pooled: the simple rival to beat."""

    def learn(self, labelled: pd.DataFrame, unlabelled: pd.DataFrame, context: Context) -> None:
        tokens = Tokens.of(labelled)
        self.vocabulary = Vocabulary.of(tokens, MAX_GRAMS)
        if not self.vocabulary.grams:
            raise UnsuitableError("No two labelled reviews share a word. Give more of them.")
        self.weights = fit_logistic(self.vocabulary.tf_idf(tokens), labels_of(labelled), STRENGTH)
        shares = {str(name): len(rows) / len(labelled) for name, rows in labelled.groupby("domain")}
        self.shares = dict.fromkeys(sorted({*labelled["domain"], *unlabelled["domain"]}), shares)

    def classify(self, reviews: pd.DataFrame) -> Array:
        scores = self.vocabulary.tf_idf(Tokens.of(reviews)) @ self.weights[:-1] + self.weights[-1]
        probabilities: Array = expit(scores)
        return probabilities

    def source_weights(self) -> SourceWeights:
        return self.shares

    def state(self) -> State:
        own = State({"weights": self.weights}, {"shares": self.shares})
        return super().state() | self.vocabulary.state() | own

    def restore(self, state: State) -> None:
        super().restore(state)
        self.vocabulary = Vocabulary.from_state(state)
        self.weights, self.shares = state.arrays["weights"], state.values["shares"]
