"""Beam search over a whole batch of reviews at once."""

from typing import NamedTuple

import torch
from torch import Tensor

from crowdvoice.models.headline.paper.network import Memory, Network
from crowdvoice.models.headline.paper.vocabulary import END, PADDING, START, Batch
from crowdvoice.models.nlp.phrases import MAX_WORDS

# Beams are ranked by their log probability over their length to this power.
LENGTH_POWER = 1.0


class Beams(NamedTuple):
    """By review and beam, best first. `attention` is summed over the `lengths` steps taken."""

    words: Tensor
    scores: Tensor
    lengths: Tensor
    attention: Tensor
    hidden: Tensor
    cell: Tensor

    @property
    def mean_attention(self) -> Tensor:
        return self.attention / self.lengths[..., None]


def search(network: Network, memory: Memory, batch: Batch, width: int) -> Beams:
    """No headline is empty, repeats a word or holds an unknown one. One that ended is padded."""
    hidden, cell = (each.transpose(0, 1) for each in network.first_state(memory))
    zeros, attention = hidden.new_zeros(len(hidden), 1), torch.zeros_like(memory.feeling_weights)
    beams = Beams(
        torch.full_like(batch.read[:, :1, None], START), zeros, zeros, attention, hidden, cell
    )
    rows = torch.arange(len(hidden), device=hidden.device)[:, None]
    for step in range(MAX_WORDS):
        has_ended = (beams.words == END).any(-1)
        if has_ended.all():
            break
        beams, chances = _advance(network, memory, batch, beams, has_ended)
        chances[..., :END] = 0
        chances[..., END] *= step > 0
        chances.scatter_(2, beams.words, 0)
        chances[has_ended] = 0
        chances[..., PADDING] = has_ended
        scores = beams.scores[..., None] + chances.log()
        ranks = (scores / beams.lengths[..., None] ** LENGTH_POWER).flatten(1)
        best = ranks.topk(min(width, ranks.shape[1])).indices
        parents, words = best // scores.shape[2], best % scores.shape[2]
        beams = Beams(*(each[rows, parents] for each in beams))
        beams = beams._replace(
            words=torch.cat([beams.words, words[..., None]], -1),
            scores=scores[rows, parents, words],
        )
    return beams


def _advance(
    network: Network, memory: Memory, batch: Batch, beams: Beams, has_ended: Tensor
) -> tuple[Beams, Tensor]:
    """One step of the decoder, and the probability of each next word, written or copied."""
    embedded = network.embed_written(beams.words[..., -1], batch.read).flatten(0, 1)[:, None]
    state = beams.hidden.flatten(0, 1)[None], beams.cell.flatten(0, 1)[None]
    hidden, cell = (each.view(beams.hidden.shape) for each in network.decoder(embedded, state)[1])
    attention = network.attend(memory, hidden)
    beams = beams._replace(
        lengths=beams.lengths + ~has_ended,
        attention=beams.attention + attention * ~has_ended[..., None],
        hidden=hidden,
        cell=cell,
    )
    features = network.features(memory, hidden, attention, beams.mean_attention)
    writing, copies = network.next_word(features)
    chances = torch.cat([writing, torch.zeros_like(attention)], -1)
    places = batch.copied[:, None].expand_as(attention)
    return beams, chances.scatter_add_(2, places, copies * attention)
