"""IDDIWP (Yoshida and others, 2011), rebuilt from a short description.

A review has a polarity. Each of its words draws a polarity, which tends to agree with the review's,
and whether it depends on the domain. It then comes from that polarity's multinomial: the domain's
own, or the one that all share.
"""

from collections import deque
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import sparse
from scipy.special import expit

from crowdvoice.config.section import Section
from crowdvoice.core.progress import track
from crowdvoice.core.text import NOUN
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.nlp.ngrams import Vocabulary
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.base import SupervisedMethod
from crowdvoice.models.sentiment.corpus import Corpus, sides_of
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context

MAX_GRAMS = 20_000
# With more, the guessed polarities outweigh the labels and drift away from them.
MAX_TARGET_REVIEWS = 2000
KEPT_SWEEPS = 50
WORD_PRIOR = 0.5
FIRST_AGREEMENT, FIRST_DEPENDENCE = 0.9, 0.2


class IddiwpSettings(Section):
    """IDDIWP, a model of word polarities that hold in every domain or in one."""

    sweeps: int = Field(300, ge=1)
    """The number of sweeps of the Gibbs sampler. The last 50 are averaged."""


@dataclass(frozen=True)
class Parameters:
    """One draw. The multinomials are by polarity, domain and word; `shared` has one domain."""

    shared: Array
    own: Array
    agreement: float
    dependence: float

    @classmethod
    def draw(cls, uses: Array, random: np.random.Generator) -> "Parameters":
        """From their posterior, given the uses on the axes of `chances`."""
        shared, own = uses.sum(axis=2)
        by_polarity = uses.sum(axis=(0, 3, 4))
        agreeing = np.trace(by_polarity)
        return cls(
            _dirichlet(shared.sum(axis=1, keepdims=True), random),
            _dirichlet(own, random),
            random.beta(1 + agreeing, 1 + by_polarity.sum() - agreeing),
            random.beta(1 + own.sum(), 1 + shared.sum()),
        )

    def chances(self) -> Array:
        """By whether the word depends, its polarity, the review's polarity, domain and word."""
        kinds = np.broadcast_arrays((1 - self.dependence) * self.shared, self.dependence * self.own)
        agrees = np.where(np.eye(2), self.agreement, 1 - self.agreement)
        chances: Array = np.stack(kinds)[:, :, None] * agrees[:, :, None, None]
        return chances


class Iddiwp(SupervisedMethod):
    Settings = IddiwpSettings

    def learn(self, labelled: pd.DataFrame, unlabelled: pd.DataFrame, context: Context) -> None:
        target = unlabelled[~unlabelled["domain"].isin(labelled["domain"])][:MAX_TARGET_REVIEWS]
        corpus = _without_nouns(Corpus.of(labelled, target, MAX_GRAMS))
        self.vocabulary, self.source_of = corpus.vocabulary, corpus.source_of
        random = np.random.default_rng(context.seed)
        self.weights = sample_weights(corpus, self.settings.sweeps, random).astype(np.float32)

    def classify(self, reviews: pd.DataFrame) -> Array:
        grams = self.vocabulary.counts(Tokens.of(reviews)).sign()
        sides = sides_of(reviews, self.source_of)
        probabilities: Array = expit(
            _by_domain(grams, sides, len(self.weights)) @ self.weights.ravel()
        )
        return probabilities

    def state(self) -> State:
        own = State({"weights": self.weights}, {"source_of": self.source_of})
        return super().state() | self.vocabulary.state() | own

    def restore(self, state: State) -> None:
        super().restore(state)
        self.vocabulary = Vocabulary.from_state(state)
        self.weights, self.source_of = state.arrays["weights"], state.values["source_of"]


def sample_weights(corpus: Corpus, sweeps: int, random: np.random.Generator) -> Array:
    """Each word's log odds in each domain. The sampler is blocked: like uses are drawn at once."""
    domains, words = len(corpus.sources) + 1, len(corpus.vocabulary.grams)
    grams = _by_domain(corpus.counts.sign(), corpus.sides, domains)
    known = len(corpus.labels)
    polarities = np.zeros((2, grams.shape[0]), np.float32)
    polarities[corpus.labels, np.arange(known)] = 1
    even = np.full((2, domains, words), 1 / words)
    chances = Parameters(even, even, FIRST_AGREEMENT, FIRST_DEPENDENCE).chances()
    kept: deque[Array] = deque(maxlen=KEPT_SWEEPS)
    for _ in track(range(sweeps), "IDDIWP"):
        shares = (chances / chances.sum(axis=(0, 1))).reshape(4, -1)
        uses = random.multinomial((polarities @ grams).ravel().astype(int), shares.T).T
        chances = Parameters.draw(uses.copy().reshape(chances.shape), random).chances()
        negative, positive = np.log(chances.sum(axis=(0, 1)))
        weights = positive - negative
        log_odds = (grams @ weights.ravel())[known:]
        is_positive = random.random(len(log_odds)) < expit(log_odds)
        polarities[:, known:] = ~is_positive, is_positive
        kept.append(weights)
    return np.asarray(np.mean(kept, axis=0))


def _without_nouns(corpus: Corpus) -> Corpus:
    """With them, the sampler sorts a target's reviews by their subject."""
    tokens, grams = corpus.tokens, corpus.vocabulary.grams
    is_noun = 2 * np.bincount(tokens.word, tokens.tagged(NOUN)) > np.bincount(tokens.word)
    nouns = set(compress(tokens.words, is_noun))
    kept = [at for at, gram in enumerate(grams) if nouns.isdisjoint(gram.split(" "))]
    if not kept:
        raise UnsuitableError("No two reviews share a word that is not a noun. Give more of them.")
    vocabulary = Vocabulary([grams[at] for at in kept], corpus.vocabulary.idf[kept])
    return replace(corpus, vocabulary=vocabulary, counts=corpus.counts[:, kept])


def _by_domain(grams: sparse.csr_array, sides: Array, domains: int) -> sparse.csr_array:
    """Each domain has a block of columns to itself."""
    reviews, words = grams.shape
    columns = grams.indices + words * np.repeat(sides, np.diff(grams.indptr))
    return sparse.csr_array((grams.data, columns, grams.indptr), shape=(reviews, domains * words))


def _dirichlet(counts: Array, random: np.random.Generator) -> Array:
    drawn = random.standard_gamma(counts + WORD_PRIOR)
    shares: Array = drawn / drawn.sum(axis=-1, keepdims=True)
    return shares
