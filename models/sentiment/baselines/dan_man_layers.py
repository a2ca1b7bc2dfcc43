"""The networks of DAN and MAN, which read a review as a bag of n-grams."""

from typing import NamedTuple

import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import pad

from crowdvoice.models.training.torch_support import send

SHARED = 128
DROPOUT = 0.4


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
