"""The experts, gates and towers. docs/papers/seq2seq-mmoe.md lists what departs from the paper.

`direct` and `auxiliary` modify the sentiment attention S by the summary attention E.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from crowdvoice.models.headline.paper.settings import Architecture, PaperSettings
from crowdvoice.models.headline.paper.vocabulary import DIMENSIONS, NO_LABEL, PADDING, START, Batch
from crowdvoice.models.training.bidirectional import Bidirectional
from crowdvoice.models.training.torch_support import places_of

DROPOUT = 0.2
TASKS = 2
TINY = 1e-9


class Annotations(NamedTuple):
    """What a task has of a review: a vector for each word, and the encoders' last state."""

    words: Tensor
    last: Tensor


class Memory(NamedTuple):
    """A batch of reviews as the towers see it. `feeling_weights` is the paper's S."""

    summary: Annotations
    feeling: Annotations
    feeling_weights: Tensor
    mask: Tensor


class Network(nn.Module):
    """`architecture` is the paper's attention gates, plain MMoE's mixture, or one task alone.

    Attributes:
        written: how many words the decoder can write without copying.
        shares: whether each task reads the other's expert. Pretraining turns it off.
    """

    def __init__(
        self, known: int, written: int, architecture: Architecture, settings: PaperSettings
    ) -> None:
        super().__init__()
        self.written, self.architecture, self.settings = written, architecture, settings
        self.shares = architecture == "attention"
        width = 2 * settings.hidden
        experts = settings.experts * (TASKS if architecture in ("attention", "mixture") else 1)
        self.embed = nn.Embedding(known, DIMENSIONS)
        self.dropout = nn.Dropout(DROPOUT)
        self.experts = nn.ModuleList(
            Bidirectional(nn.LSTM, DIMENSIONS, settings.hidden) for _ in range(experts)
        )
        self.mixture = nn.Linear(DIMENSIONS, TASKS * experts)
        self.decoder = nn.LSTM(DIMENSIONS, width, batch_first=True)
        self.summary_query = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, DIMENSIONS)
        self.write = nn.Linear(DIMENSIONS, written)
        self.write_or_copy = nn.Linear(2 * width, 1)
        self.feeling_query = nn.Linear(width, width, bias=False)
        self.feeling_tower = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(2 * width, width), nn.Tanh(), nn.Linear(width, 1)
        )

    def encode(self, read: Tensor) -> Memory:
        mask = read != PADDING
        embedded, lengths = self.dropout(self.embed(read)), mask.sum(1)
        outputs = [Annotations(*expert(embedded, lengths)) for expert in self.experts]
        if self.architecture == "mixture":
            mean_input = (embedded * mask[..., None]).sum(1) / lengths[:, None]
            weights = self.mixture(mean_input).unflatten(1, (TASKS, -1)).softmax(-1)
            summary, feeling = (_mix(outputs, each) for each in weights.unbind(1))
        else:
            own = self.settings.experts
            summary, feeling = _mean(outputs[:own]), _mean(outputs[-own:])
        attention = _attend(self.feeling_query(feeling.last)[:, None], feeling.words, mask)
        return Memory(summary, feeling, attention, mask)

    def first_state(self, memory: Memory) -> tuple[Tensor, Tensor]:
        """The summary expert's last state goes straight to its tower."""
        return memory.summary.last[None], torch.zeros_like(memory.summary.last[None])

    def embed_written(self, numbers: Tensor, read: Tensor) -> Tensor:
        """A copied word is fed back as the encoders read it."""
        copied = read.gather(1, (numbers - self.written).clamp(min=0))
        embedded: Tensor = self.dropout(self.embed(numbers.where(numbers < self.written, copied)))
        return embedded

    def attend(self, memory: Memory, states: Tensor) -> Tensor:
        """The paper's E, for each decoder state."""
        return _attend(self.summary_query(states), memory.summary.words, memory.mask)

    def features(self, memory: Memory, states: Tensor, attention: Tensor, mean: Tensor) -> Tensor:
        """Each decoder state beside its context. `mean` is E averaged over the steps so far."""
        context = attention @ memory.summary.words
        if self.shares:
            context = context + self._modified(memory, mean) @ memory.feeling.words
        return torch.cat([states, context], -1)

    def next_word(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The probability of writing each word, and that of copying instead."""
        copies = self.write_or_copy(features).float().sigmoid()
        logits = self.write(self.dropout(self.combine(self.dropout(features)).tanh()))
        return (1 - copies) * logits.softmax(-1), copies

    def feeling(self, memory: Memory, mean: Tensor | None) -> Tensor:
        """The log odds of positive. `mean` is E averaged over all the decoder's steps."""
        context = memory.feeling_weights @ memory.feeling.words
        if self.shares and mean is not None:
            context = context + mean[:, None] @ memory.summary.words
        odds: Tensor = self.feeling_tower(torch.cat([memory.feeling.last, context[:, 0]], -1))
        return odds[:, 0]

    def loss(self, batch: Batch) -> Tensor:
        """The title's cross-entropy by word, plus the label's."""
        memory = self.encode(batch.read)
        if self.architecture == "sentiment":
            return _label_loss(self.feeling(memory, None), batch.label)
        loss, mean = self._title_loss(memory, batch)
        if self.architecture == "summary":
            return loss
        return loss + _label_loss(self.feeling(memory, mean), batch.label)

    def _title_loss(self, memory: Memory, batch: Batch) -> tuple[Tensor, Tensor]:
        is_word = batch.title != PADDING
        before = nn.functional.pad(batch.title[:, :-1], (1, 0), value=START)
        states = self.decoder(self.embed_written(before, batch.read), self.first_state(memory))[0]
        attention = self.attend(memory, states)
        # Only the steps so far: a later step's attention would give the next words away.
        means = (attention * is_word[..., None]).cumsum(1) / is_word.cumsum(1)[..., None]
        features = self.features(memory, states, attention, means)
        writing, copies = self.next_word(places_of(features, is_word))
        wanted = places_of(batch.title, is_word)
        by_writing = writing.gather(1, wanted.clamp(max=self.written - 1)[:, None])[:, 0]
        by_copying = (attention * (batch.copied[:, None] == batch.title[..., None])).sum(-1)
        chance = by_writing * (wanted < self.written) + copies[:, 0] * places_of(
            by_copying, is_word
        )
        losses = -(chance + TINY).log() * (wanted != PADDING)
        return losses.sum() / is_word.sum(), means[:, -1]

    def _modified(self, memory: Memory, summary: Tensor) -> Tensor:
        settings, own, mask = self.settings, memory.feeling_weights, memory.mask[:, None]
        if settings.modification == "none":
            return own
        if settings.modification == "direct":
            modified = direct(summary, mask)
        else:
            modified = auxiliary(own, summary, mask, settings.strength)
        if self.training and settings.skip:
            return modified.where(torch.rand_like(own[..., :1]) >= settings.skip, own)
        return modified


def _attend(queries: Tensor, words: Tensor, mask: Tensor) -> Tensor:
    return (queries @ words.mT).masked_fill(~mask[:, None], -torch.inf).softmax(-1)


def _mean(outputs: list[Annotations]) -> Annotations:
    if len(outputs) == 1:
        return outputs[0]
    return Annotations(*(torch.stack(each).mean(0) for each in zip(*outputs, strict=True)))


def _mix(outputs: list[Annotations], weights: Tensor) -> Annotations:
    words, last = (torch.stack(each, 1) for each in zip(*outputs, strict=True))
    return Annotations(
        (weights[..., None, None] * words).sum(1), (weights[..., None] * last).sum(1)
    )


def _label_loss(odds: Tensor, labels: Tensor) -> Tensor:
    has_label = labels != NO_LABEL
    losses = binary_cross_entropy_with_logits(odds, (labels == 1).to(odds), reduction="none")
    return (losses * has_label).sum() / has_label.sum().clamp(min=1)


def direct(summary: Tensor, mask: Tensor) -> Tensor:
    """S' = normalise(1 - E), over the last axis. `mask` is false on padding."""
    return _normalise(1 - summary, mask)


def auxiliary(sentiment: Tensor, summary: Tensor, mask: Tensor, strength: float) -> Tensor:
    """S' = normalise(max(0, S + lambda * (mean(E) - E) * S / (E + S)))."""
    mean = (summary * mask).sum(-1, keepdim=True) / mask.sum(-1, keepdim=True)
    change = (mean - summary) * sentiment / (summary + sentiment + TINY)
    return _normalise(sentiment + strength * change, mask)


def _normalise(weights: Tensor, mask: Tensor) -> Tensor:
    kept = weights.clamp(min=TINY) * mask
    return kept / kept.sum(-1, keepdim=True)
