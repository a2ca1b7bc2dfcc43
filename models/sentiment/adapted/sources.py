"""A classifier for each labelled domain and one built in, and what each weighs for a domain."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from crowdvoice.models.sentiment.adapted.features import LEXICON_LENGTH
from crowdvoice.models.sentiment.adapted.ridge import Linear, balancing_weights, fit_ridge
from crowdvoice.models.sentiment.labels import rarer_count
from crowdvoice.models.state import Array

BUILT_IN_EXAMPLES, BUILT_IN_WORDS = "built-in examples", "built-in word lists"
# The examples come in pairs on one subject, so they carry over to a new domain better than a real
# source does. This is their weight against one such source; it grows with the root of their number.
EXAMPLES_WEIGHT, WORDS_WEIGHT = 1.5, 0.5
# What is built in has its full weight from this area under the ROC curve on the user's labels.
TRUSTED_AUC = 0.85
# A source with this many reviews of its rarer label has half the weight of a large one.
HALF_WEIGHT_REVIEWS = 25
# Added to the squared distance between two domains' mean encodings, which is about a half.
NEAREST = 1 / 3


def fit_source(rows: sparse.csr_array, labels: Array) -> Linear:
    """Scaled so that its own reviews score about -1 and 1, whatever its size."""
    weights = balancing_weights(labels)
    model = fit_ridge(rows, 2.0 * labels - 1, weights)
    size = max(float(np.sqrt(np.average(model.scores(rows)[:, 0] ** 2, weights=weights))), 1e-3)
    return Linear(model.weights / size, model.biases / size)


def word_list_source(columns: int) -> Linear:
    """The last column is the lexicon's score."""
    return Linear(np.eye(columns, 1, 1 - columns) / LEXICON_LENGTH, np.zeros(1))


@dataclass(frozen=True)
class Sources:
    """The built-in source, then the user's.

    Attributes:
        merits: each one's weight before its distance from the domain counts.
        centres: the mean encoding of each of the user's.
    """

    names: list[str]
    models: Linear
    merits: Array
    centres: Array

    def weights_for(self, centre: Array, without: str | None = None) -> Array:
        """They sum to 1. `without` leaves a source out, so that it is not judged by itself."""
        distances = np.square(self.centres - centre).sum(axis=1)
        kept = np.array([name != without for name in self.names[1:]], dtype=bool)
        users = kept * self.merits[1:] / (NEAREST + distances)
        weights = np.array([self.merits[0] * max(kept.sum(), 1) ** 0.5, *users])
        return np.asarray(weights / weights.sum())


def gather_sources(
    built_in: tuple[str, Linear],
    rows: sparse.csr_array,
    labels: Array,
    members: dict[str, Array],
    dimensions: int,
) -> Sources:
    """`members` gives each of the user's sources as numbers of `rows`."""
    name, model = built_in
    merit = EXAMPLES_WEIGHT if name == BUILT_IN_EXAMPLES else WORDS_WEIGHT
    agreements = [_auc(model.scores(rows[at])[:, 0], labels[at]) for at in members.values()]
    if agreements:
        merit *= np.clip((np.mean(agreements) - 0.5) / (TRUSTED_AUC - 0.5), 0.01, 1) ** 2
    sizes = np.array([rarer_count(labels[at]) for at in members.values()])
    return Sources(
        [name, *members],
        Linear.side_by_side(
            [model, *(fit_source(rows[at], labels[at]) for at in members.values())]
        ),
        np.array([merit, *sizes / (sizes + HALF_WEIGHT_REVIEWS)]),
        np.reshape([centre_of(rows[at], dimensions) for at in members.values()], (-1, dimensions)),
    )


def centre_of(rows: sparse.csr_array, dimensions: int) -> Array:
    centre: Array = rows.mean(axis=0)[:dimensions]
    return centre


def _auc(scores: Array, labels: Array) -> float:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(labels, scores))
