"""A Bi-GRU with two levels of attention: over an answer's words, and over an item's answers.

Rebuilt from the one sentence that the Caps-Truth paper gives it. docs/rank.md lists our choices.
"""

import torch
from torch import Tensor, nn

from crowdvoice.models.training.bidirectional import Bidirectional

UNITS = 32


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
