"""DAN and MAN, which learn features that tell the label and hide the domain.

DAN is the domain-adversarial network of Ganin and others (2016), at the paper's sizes. MAN is the
multinomial adversarial network of Chen and Cardie (2018), with the NLL loss.
"""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from crowdvoice.config.section import Section
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.baselines.neural import NeuralRival, hold_out
from crowdvoice.models.sentiment.corpus import Corpus
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import send
from crowdvoice.models.training.trainer import Plan, Trainer

SHARED = 128
DROPOUT = 0.4
# A step has this many labelled reviews, and as many for the discriminator.
BATCH = 96
LEARNING_RATE = 1e-4
# The discriminator's rate is this many times higher, in place of as many steps of its own.
DISCRIMINATOR_PACE = 5
CHECK_EVERY, REVIEWS_AT_ONCE = 40, 2000


class Bags(NamedTuple):
    """Sparse rows on a device: the n-grams, where each review's start, and their counts."""

    grams: Tensor
    starts: Tensor
    counts: Tensor

    @classmethod
    def of(cls, rows: sparse.csr_array, device: torch.device) -> "Bags":
        parts = rows.indices.astype(int), rows.indptr[:-1].astype(int), rows.data
        return cls(*(send(torch.tensor(part), device) for part in parts))


class Extractor(nn.Module):
    """A perceptron. Its first layer adds up the rows of the n-grams that are present."""

    def __init__(self, grams: int, hidden: int, features: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(DROPOUT)
        first = torch.empty(grams, hidden).uniform_(-(grams**-0.5), grams**-0.5)
        self.first = nn.EmbeddingBag(grams, hidden, mode="sum", _weight=first)
        self.bias = nn.Parameter(torch.zeros(hidden))
        self.rest = nn.Sequential(
            *(nn.ReLU(), self.dropout, nn.Linear(hidden, hidden // 2)),
            *(nn.ReLU(), self.dropout, nn.Linear(hidden // 2, features), nn.ReLU()),
        )

    def forward(self, bags: Bags) -> Tensor:
        summed = self.first(bags.grams, bags.starts, self.dropout(bags.counts))
        features: Tensor = self.rest(summed + self.bias)
        return features


class SharedClassifier(nn.Module):
    """The shared extractor, and the classifier of shared and private features."""

    def __init__(self, grams: int, hidden: int, private: int) -> None:
        super().__init__()
        self.private = private
        self.shared, self.classifier = Extractor(grams, hidden, SHARED), head(SHARED + private, 1)

    def forward(self, bags: Bags) -> Tensor:
        return self.judge(self.shared(bags), None)

    def judge(self, shared: Tensor, own: Tensor | None) -> Tensor:
        """Log odds. A domain with no extractor of its own has zeros for its private features."""
        both = pad(shared, (0, self.private)) if own is None else torch.cat([shared, own], 1)
        log_odds: Tensor = self.classifier(both)[:, 0]
        return log_odds


def head(features: int, outputs: int) -> nn.Module:
    hidden = nn.Linear(features, features), nn.BatchNorm1d(features), nn.ReLU()
    return nn.Sequential(nn.Dropout(DROPOUT), *hidden, nn.Linear(features, outputs))


class AdversarialSettings(Section):
    hidden: int = Field(1000, ge=2)
    """The units of an extractor's first hidden layer. Its second has half as many."""
    steps: int = Field(600, ge=1)
    """The most optimiser steps."""


class RowGroups(NamedTuple):
    """Row numbers. A batch has equal parts of each of `labelled`, and of each of `domains`."""

    labelled: list[Array]
    domains: list[Array]


class AdversarialNetwork(nn.Module):
    """The classifier, and the parts that only train it."""

    def __init__(
        self, classifier: SharedClassifier, private: list[Extractor], domains: int
    ) -> None:
        super().__init__()
        self.classifier, self.private = classifier, nn.ModuleList(private)
        self.discriminator = head(SHARED, domains)


def reverse_gradient(features: Tensor, weight: float) -> Tensor:
    """The same values, whose gradient is multiplied by -weight."""
    fixed = features.detach()
    return fixed - weight * (features - fixed)


class Adversarial(NeuralRival):
    """The discriminator descends on its loss; the rest on label loss - weight * its loss."""

    most_grams = 5000
    private_features = 0

    @abstractmethod
    def row_groups(self, sources: list[Array], corpus: Corpus) -> RowGroups: ...

    def build(self) -> SharedClassifier:
        return SharedClassifier(
            len(self.vocabulary.grams), self.settings.hidden, self.private_features
        )

    def train(self, corpus: Corpus, device: torch.device, context: Context) -> SharedClassifier:
        sources, held = hold_out(corpus.sources.values())
        labelled, domains = self.row_groups(sources, corpus)
        domains = [rows for rows in domains if len(rows)]
        sizes = len(self.vocabulary.grams), self.settings.hidden, self.private_features
        private = [Extractor(*sizes) for _ in labelled if self.private_features]
        network = AdversarialNetwork(self.build(), private, len(domains)).to(device)

        def bags(rows: Array) -> Bags:
            return Bags.of(corpus.counts[rows], device)

        def label_loss(log_odds: Tensor, rows: Array) -> Tensor:
            labels = torch.tensor(corpus.labels[rows], dtype=torch.float32)
            return binary_cross_entropy_with_logits(log_odds, send(labels, device))

        def loss_at(_: int) -> Tensor:
            taught, shown = _draw(labelled), _draw(domains)
            shared = network.classifier.shared(bags(np.append(taught, shown)))
            own = [each(bags(rows)) for each, rows in zip(network.private, taught, strict=False)]
            log_odds = network.classifier.judge(
                shared[: taught.size], torch.cat(own) if own else None
            )
            hidden = reverse_gradient(shared[taught.size :], self.settings.adversary_weight)
            truth = torch.arange(shown.size, device=device) // shown.shape[1]
            domain_loss = cross_entropy(network.discriminator(hidden), truth)
            return label_loss(log_odds, taught.ravel()) + domain_loss

        def held_out_loss() -> Tensor:
            return label_loss(network.classifier(bags(held)), held)

        groups: list[dict[str, Any]] = [
            {"params": [*network.classifier.parameters(), *network.private.parameters()]},
            {
                "params": network.discriminator.parameters(),
                "lr": DISCRIMINATOR_PACE * LEARNING_RATE,
            },
        ]
        optimiser = torch.optim.Adam(groups, lr=LEARNING_RATE, fused=True)
        plan = Plan("adversarial", self.settings.steps, check_every=CHECK_EVERY)
        Trainer(network, optimiser, plan).run(
            context, loss_at, held_out_loss if len(held) else None
        )
        return network.classifier

    def log_odds(self, reviews: pd.DataFrame) -> Tensor:
        counts = self.vocabulary.counts(Tokens.of(reviews)).astype(float)
        parts = (
            counts[at : at + REVIEWS_AT_ONCE] for at in range(0, len(reviews), REVIEWS_AT_ONCE)
        )
        return torch.cat([self.network(Bags.of(part, torch.device("cpu"))) for part in parts])


def _draw(groups: list[Array]) -> Array:
    """A line of row numbers for each group."""
    each = BATCH // len(groups)
    return np.stack([rows[torch.randint(len(rows), (each,)).numpy()] for rows in groups])


class DanSettings(AdversarialSettings):
    """DAN, a network whose features hide whether a review is the target's."""

    adversary_weight: float = Field(0.1, ge=0)
    """The weight of hiding the domain, against finding the label. 0 gives a plain perceptron."""


class Dan(Adversarial):
    """The sources are pooled, and the discriminator tells them from the target."""

    Settings = DanSettings

    def row_groups(self, sources: list[Array], corpus: Corpus) -> RowGroups:
        domains = [np.flatnonzero(side) for side in (~corpus.is_target, corpus.is_target)]
        return RowGroups([np.concatenate(sources)], domains)


class ManSettings(AdversarialSettings):
    """MAN, a network with shared features that hide the domain, and private ones for a source."""

    adversary_weight: float = Field(0.05, ge=0)
    """The weight of hiding the domain, against finding the label."""


class Man(Adversarial):
    """Each source has a private extractor, and the discriminator tells every domain apart.

    The private extractors are not kept: every review is judged as the target's are.
    """

    Settings = ManSettings
    private_features = 64

    def row_groups(self, sources: list[Array], corpus: Corpus) -> RowGroups:
        sides = corpus.sides
        return RowGroups(sources, [np.flatnonzero(sides == side) for side in np.unique(sides)])
