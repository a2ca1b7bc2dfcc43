"""The paper's two ways to modify the sentiment attention S by the summary attention E.

The last axis is the review's words, and `mask` is false on padding, which no mean counts.
"""

from torch import Tensor

TINY = 1e-9


def direct(summary: Tensor, mask: Tensor) -> Tensor:
    """S' = normalise(1 - E)."""
    return _normalise(1 - summary, mask)


def auxiliary(sentiment: Tensor, summary: Tensor, mask: Tensor, strength: float) -> Tensor:
    """S' = normalise(max(0, S + lambda * (mean(E) - E) * S / (E + S)))."""
    mean = (summary * mask).sum(-1, keepdim=True) / mask.sum(-1, keepdim=True)
    change = (mean - summary) * sentiment / (summary + sentiment + TINY)
    return _normalise(sentiment + strength * change, mask)


def _normalise(weights: Tensor, mask: Tensor) -> Tensor:
    kept = weights.clamp(min=TINY) * mask
    return kept / kept.sum(-1, keepdim=True)
