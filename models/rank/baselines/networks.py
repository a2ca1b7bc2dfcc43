"""Caps-Truth's loss with other networks: a Bi-GRU, a CNN and a perceptron.

The Bi-GRU has two levels of attention: over an answer's words, and over an item's answers. It is
rebuilt from the one sentence that the paper gives it. docs/papers/caps-truth.md lists our choices.
"""

import torch
from torch import Tensor, nn

from crowdvoice.models.rank.paper.method import TruthNetwork
from crowdvoice.models.rank.paper.network import FEATURES, Convolutions
from crowdvoice.models.training.bidirectional import Bidirectional

UNITS = 32
HIDDEN = 64


class AttentionNetwork(nn.Module):
    """Its logits are the second level's: the truth loss takes their softmax over the answers."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.recurrent = Bidirectional(nn.GRU, dimensions, UNITS)
        self.word_attention, self.answer_attention = _attention(), _attention()

    def forward(self, answers: Tensor, words: Tensor) -> Tensor:
        is_padding = ~words.any(-1, keepdim=True)
        states, _ = self.recurrent(words, words.any(-1).sum(1))
        scores = self.word_attention(states)
        weights = scores.masked_fill(is_padding, torch.finfo(scores.dtype).min).softmax(1)
        # The second mask is for an answer with no known word.
        logits: Tensor = self.answer_attention((weights * ~is_padding * states).sum(1))
        return logits[:, 0]


def _attention() -> nn.Module:
    """u · tanh(W h + b)."""
    size = 2 * UNITS
    return nn.Sequential(nn.Linear(size, size), nn.Tanh(), nn.Linear(size, 1, bias=False))


class PoolingNetwork(nn.Module):
    """CNN-Truth: max pooling in place of the capsules."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.convolutions = Convolutions(dimensions)
        self.dense = nn.Linear(FEATURES, 1)

    def forward(self, answers: Tensor, words: Tensor) -> Tensor:
        logits: Tensor = self.dense(self.convolutions(words).amax(1))
        return logits[:, 0]


class DenseNetwork(nn.Module):
    """NN-Truth: one hidden layer on the SIF vector."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(dimensions, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1))

    def forward(self, answers: Tensor, words: Tensor) -> Tensor:
        logits: Tensor = self.layers(answers)
        return logits[:, 0]


class CnnTruth(TruthNetwork):
    def build(self, dimensions: int) -> nn.Module:
        return PoolingNetwork(dimensions)


class NnTruth(TruthNetwork):
    def build(self, dimensions: int) -> nn.Module:
        return DenseNetwork(dimensions)


class BiGru(TruthNetwork):
    def build(self, dimensions: int) -> nn.Module:
        return AttentionNetwork(dimensions)
