"""One source's classifier: logistic regression on n-grams and on AE-SCL's hidden layer."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, xlogy

from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.sentiment.base import fit_logistic
from crowdvoice.models.sentiment.paper.settings import EnsembleSettings
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context

MIN_PIVOT_COUNT, MIN_OTHER_COUNT = 20, 10
# The encoder has a row for each, so this bounds a saved source at 10 MB.
MAX_OTHERS = 10_000
STRENGTH = 0.1


@dataclass(frozen=True)
class SourceTexts:
    """Binary n-gram rows: a source's labelled reviews, all its text, and the target's."""

    labelled: sparse.csr_array
    labels: Array
    own: sparse.csr_array
    target: sparse.csr_array


@dataclass(frozen=True)
class SourceClassifier:
    """`others` are the non-pivot columns. `weights` reads n-grams, hidden units, then a bias."""

    others: Array
    encoder: Array
    weights: Array

    def log_odds(self, grams: sparse.csr_array) -> Array:
        rows = _with_hidden_layer(grams, self.others, self.encoder)
        log_odds: Array = rows @ self.weights[:-1] + self.weights[-1]
        return log_odds


def fit_source(
    texts: SourceTexts, names: list[str], settings: EnsembleSettings, share: float, context: Context
) -> SourceClassifier:
    """`names` are the columns' n-grams, and `share` is this source's part of the steps left."""
    from crowdvoice.models.sentiment.paper.autoencoder import train_encoder

    pivots = choose_pivots(texts, settings.pivots)
    text = sparse.vstack([texts.own, texts.target], format="csr")
    counts = text.sum(axis=0)
    counts[pivots] = 0
    others = np.argsort(-counts, kind="stable")[:MAX_OTHERS]
    others = np.sort(others[counts[others] >= MIN_OTHER_COUNT])
    # With too little text to have both kinds, the n-grams stand alone.
    encoder = np.zeros((len(others), 0), dtype=np.float16)
    if len(pivots) and len(others):
        frozen = None
        if settings.features == "ae-scl-sr":
            frozen = pivot_vectors([names[at] for at in pivots], settings.hidden, context)
        encoder = train_encoder(
            text[:, others],
            text[:, pivots],
            settings.hidden,
            frozen,
            settings.steps,
            share,
            context,
        ).astype(np.float16)
    rows = _with_hidden_layer(texts.labelled, others, encoder)
    return SourceClassifier(others, encoder, fit_logistic(rows, texts.labels, STRENGTH))


def choose_pivots(texts: SourceTexts, count: int) -> Array:
    """Frequent in both domains, and with the most mutual information with the source's label."""
    frequent = np.minimum(texts.own.sum(axis=0), texts.target.sum(axis=0)) >= MIN_PIVOT_COUNT
    by_label = np.stack([texts.labels == 0, texts.labels == 1]).astype(float)
    having = by_label @ texts.labelled
    joint = np.stack([having, by_label.sum(axis=1)[:, None] - having]) / len(texts.labels)
    apart = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0, keepdims=True)
    information = (xlogy(joint, joint) - xlogy(joint, apart)).sum(axis=(0, 1))
    ranked = np.argsort(-information, kind="stable")
    chosen: Array = ranked[frequent[ranked]][:count]
    return chosen


def pivot_vectors(pivots: list[str], hidden: int, context: Context) -> Array:
    """A unit row for each pivot: its words' mean vector, turned into the hidden layer's space."""
    vectors = context.vectors()
    draw = np.random.RandomState(context.seed)
    centred = vectors.matrix - vectors.matrix.sum(axis=0) / max(len(vectors.words), 1)
    means = [
        centred[known].mean(axis=0)
        if (known := [vectors.rows[word] for word in pivot.split() if word in vectors.rows])
        else draw.standard_normal(centred.shape[1])
        for pivot in pivots
    ]
    turned = np.array(means) @ draw.standard_normal((centred.shape[1], hidden))
    return unit(turned).astype(np.float32)


def _with_hidden_layer(grams: sparse.csr_array, others: Array, encoder: Array) -> sparse.csr_array:
    hidden = expit(grams[:, others] @ encoder.astype(np.float32)) - 0.5
    return sparse.hstack([grams, sparse.csr_array(hidden)], format="csr")
