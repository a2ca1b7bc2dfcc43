"""ASRL (Ryang and Abekawa, 2012) and REAPER (Rioux, Hasan and Chali, 2014).

Both are rebuilt from short descriptions: one linear TD(λ) learner, with a TF-IDF reward or an
n-gram reward. It learns each item anew, as it digests it.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse

from crowdvoice.config.section import Section
from crowdvoice.models.digest.balanced.expected_counts import GramUsage
from crowdvoice.models.digest.base import SentencePicker
from crowdvoice.models.digest.document import Document, Selection, pick_by_score
from crowdvoice.models.digest.tf_idf import tf_idf_of
from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.interface import Method
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context

TOP_TERMS = 100
COOLING = 0.987
RANDOM_DIGESTS = 10
# Under a ratio, a large item's episode has hundreds of picks. It then gets fewer episodes.
MOST_PICKS = 10_000
RELEVANCE_SHARE = 0.9
POSITION_WEIGHT = 0.1


class TdSettings(Section):
    """A linear TD(λ) learner."""

    episodes: int = Field(300, ge=1)
    """The number of episodes for each item."""
    learning_rate: float = Field(1.0, gt=0, le=1)
    """The share of an error that the first episode corrects."""


@dataclass(frozen=True)
class TdEnvironment:
    """One document as the learner sees it.

    Attributes:
        uses: by sentence and top term, 1 if it has the term.
        amounts: by sentence, further features, which add up over a digest.
        reward: of a finished digest. No pick earns anything before that.
    """

    document: Document
    uses: Array
    amounts: Array
    reward: Callable[[list[int]], float]

    def features_after(self, picked: list[int]) -> Array:
        """With each sentence added: the top terms, their coverage and repeats, and the amounts."""
        counts = self.uses[picked].sum(axis=0) + self.uses
        covered, amounts = np.minimum(counts, 1), self.amounts[picked].sum(axis=0) + self.amounts
        coverage = covered.sum(axis=1)
        repeats = counts.sum(axis=1) - coverage
        return np.column_stack([covered, coverage / TOP_TERMS, repeats / TOP_TERMS, amounts])

    def play(self, weights: Array, noise: Callable[[], Array | float]) -> tuple[list[int], Array]:
        """The picks that lead to the best values plus noise, and the features after each."""
        selection, states = Selection(self.document), []
        while selection.open.any():
            features = self.features_after(selection.picked)
            states.append(features[selection.add_best(features @ weights + noise())])
        return selection.picked, np.array(states)


class TdPicker(SentencePicker):
    Settings = TdSettings

    @abstractmethod
    def environment(self, document: Document) -> TdEnvironment: ...

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.seed, self.episodes = context.seed, context.budget.allowance(self.settings.episodes)
        context.budget.cut_short |= self.episodes < self.settings.episodes

    def pick(self, document: Document) -> list[int]:
        # RandomState's stream is frozen across NumPy versions, as a saved model needs.
        env, draw = self.environment(document), np.random.RandomState(self.seed)
        weights = learn_values(env, self.episodes, self.settings.learning_rate, draw)
        return env.play(weights, lambda: 0.0)[0]

    def state(self) -> State:
        return State(values={"seed": self.seed, "episodes": self.episodes})

    def restore(self, state: State) -> None:
        self.seed, self.episodes = state.values["seed"], state.values["episodes"]


def learn_values(
    env: TdEnvironment, episodes: int, rate: float, draw: np.random.RandomState
) -> Array:
    """A state's weights. Rewards count in deviations of random digests', so one rate suits all."""
    count = len(env.uses)
    digests = [pick_by_score(env.document, draw.rand(count)) for _ in range(RANDOM_DIGESTS)]
    usual = np.array([env.reward(sorted(each)) for each in digests])
    mean, deviation = usual.mean(), max(usual.std(), 1e-9)
    weights = np.zeros(env.features_after([]).shape[1])
    for episode in range(min(episodes, ceil(MOST_PICKS / len(digests[0])))):
        # The best of values plus Gumbel noise is a draw from Boltzmann's distribution.
        picked, states = env.play(weights, partial(draw.gumbel, 0, COOLING**episode, count))
        reward = (env.reward(sorted(picked)) - mean) / deviation
        step = rate * 101 / (100 + (episode + 1) ** 1.1) / np.square(states).sum()
        weights = weights + step * td_direction(weights, states, reward)
    return weights


def td_direction(weights: Array, states: Array, reward: float) -> Array:
    """The sum of each step's TD error times its trace, with λ = 1 and no discount."""
    values = states @ weights
    errors = np.append(values[1:], reward) - values
    traces = states.cumsum(axis=0)
    direction: Array = errors @ traces
    return direction


def top_terms(by_sentence: sparse.csr_array) -> Array:
    """Whether each sentence has each of the terms with the highest totals."""
    top = np.argsort(-by_sentence.sum(axis=0).round(9), kind="stable")[:TOP_TERMS]
    uses: Array = (by_sentence[:, top].toarray() > 0).astype(float)
    return uses


class Asrl(TdPicker):
    """A sentence is relevant if it resembles the source, and comes early in its review."""

    def environment(self, document: Document) -> TdEnvironment:
        vectors = tf_idf_of(document)
        earliness = 1 / (1 + document.sentences.position[document.rows])
        relevance = vectors @ unit(vectors.sum(axis=0)) + POSITION_WEIGHT * earliness
        similarity = np.triu((vectors @ vectors.T).toarray(), k=1)

        def reward(picked: list[int]) -> float:
            redundancy = similarity[np.ix_(picked, picked)].sum()
            gain = RELEVANCE_SHARE * relevance[picked].sum()
            return float(gain - (1 - RELEVANCE_SHARE) * redundancy)

        amounts = np.column_stack([document.costs / document.room, earliness])
        return TdEnvironment(document, top_terms(vectors), amounts, reward)


class Reaper(TdPicker):
    """A digest earns its recall of the source's words, plus that of its pairs of words."""

    def environment(self, document: Document) -> TdEnvironment:
        usage = GramUsage.of(document)
        shape = len(document.rows), len(usage.codes)
        counts = sparse.csr_array((np.ones(len(usage.gram)), (usage.quote, usage.gram)), shape)
        totals, length = counts.sum(axis=0), usage.is_pair.astype(int)
        # A gram's first use is no match: counting it would pay for length alone.
        shares = (totals - 1) / np.bincount(length, totals)[length]
        grams = np.split(counts.indices, counts.indptr[1:-1])

        def reward(picked: list[int]) -> float:
            return float(shares[np.unique(np.concatenate([grams[at] for at in picked]))].sum())

        amounts = (document.costs / document.room)[:, None]
        return TdEnvironment(document, top_terms(counts[:, usage.is_pair]), amounts, reward)
