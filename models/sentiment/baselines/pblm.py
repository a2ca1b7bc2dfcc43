"""PBLM-LSTM (Ziser and Reichart, 2018): an LSTM classifier over a pivot language model's states."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from crowdvoice.config.section import Section
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.baselines.neural import NeuralRival, hold_out
from crowdvoice.models.sentiment.corpus import Corpus
from crowdvoice.models.sentiment.paper.source_classifier import SourceTexts, choose_pivots
from crowdvoice.models.state import Array
from crowdvoice.models.training.batching import TrainingBatches, both_ends, within_tokens
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import mixed_precision, send
from crowdvoice.models.training.trainer import Plan, Trainer, mean_loss

DIMENSIONS, FIRST_SPREAD = 128, 0.5
BATCH, TOKENS_AT_ONCE, CHECK_EVERY = 16, 4000, 150
PIVOT_RATE, LABEL_RATE = 5e-3, 3e-3
PADDING = -1
MAX_TOKENS = 200
# The class of a word that no pivot follows. The pivots count from 1.
NONE = 0


class PblmSettings(Section):
    """PBLM-LSTM, which learns from all text which pivot comes next, and then the label."""

    pivots: int = Field(500, ge=1)
    """The number of n-grams that the language model predicts."""
    hidden: int = Field(128, ge=1)
    """Each LSTM's hidden units."""
    steps: int = Field(750, ge=1)
    """The most optimiser steps for each of the two LSTMs."""


class Network(nn.Module):
    def __init__(self, words: int, hidden: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, DIMENSIONS)
        self.language = nn.LSTM(DIMENSIONS, hidden, batch_first=True)
        self.sentiment = nn.LSTM(hidden, hidden, batch_first=True)
        self.verdict = nn.Linear(hidden, 1)

    def states(self, words: Tensor) -> Tensor:
        states: Tensor = self.language(self.embedding(words))[0]
        return states

    def forward(self, reviews: list[Tensor], rows: Array) -> Tensor:
        """Log odds, from each unit's largest state. The language model is frozen."""
        words = padded(reviews, rows, self.verdict.weight.device, PADDING)
        with torch.no_grad():
            states = self.states(words.clamp(min=0))
        read = self.sentiment(states)[0].masked_fill(words[..., None] == PADDING, -1)
        log_odds: Tensor = self.verdict(read.max(dim=1).values)[:, 0]
        return log_odds


@dataclass(frozen=True)
class TrainingLoop:
    """What the two loops share. Each stops on its loss over the `held` rows."""

    network: nn.Module
    reviews: list[Tensor]
    held: Array
    context: Context

    def run(self, plan: Plan, rate: float, loss_of: Callable[[Array], Tensor], rows: Array) -> None:
        def loss(batch: Array) -> Tensor:
            with mixed_precision(next(self.network.parameters()).device, on_a_cpu_too=True):
                return loss_of(batch)

        def held_out_loss() -> Tensor:
            return mean_loss((loss(each), len(each)) for each in _batches(self.reviews, self.held))

        batches = TrainingBatches([len(self.reviews[at]) for at in rows], BATCH, self.context.seed)
        optimiser = torch.optim.Adam(self.network.parameters(), rate, fused=True)
        Trainer(self.network, optimiser, plan).run(
            self.context,
            lambda step: loss(rows[batches[step]]),
            held_out_loss if len(self.held) else None,
        )


class Pblm(NeuralRival):
    Settings = PblmSettings
    most_grams = 50_000

    @cached_property
    def words(self) -> list[str]:
        """First the stand-in for all others."""
        return ["", *(gram for gram in self.vocabulary.grams if " " not in gram)]

    def build(self) -> Network:
        return Network(len(self.words), self.settings.hidden)

    def train(self, corpus: Corpus, device: torch.device, context: Context) -> Network:
        network, ahead = self.build(), nn.Linear(self.settings.hidden, self.settings.pivots + 1)
        vectors = context.vectors().main_axes(self.words, DIMENSIONS)
        network.embedding.weight.data = FIRST_SPREAD * torch.tensor(vectors)
        both = nn.ModuleList([network, ahead]).to(device)
        reviews = self._numbered(corpus.tokens)
        pivots = by_review(corpus.tokens, next_pivots(corpus.tokens, self._pivots(corpus)))

        def pivot_loss(rows: Array) -> Tensor:
            logits = ahead(network.states(padded(reviews, rows, device))).flatten(0, 1)
            wanted = padded(pivots, rows, device, PADDING).flatten()
            return cross_entropy(logits, wanted, ignore_index=PADDING)

        def label_loss(rows: Array) -> Tensor:
            labels = send(torch.tensor(corpus.labels[rows], dtype=torch.float32), device)
            return binary_cross_entropy_with_logits(network(reviews, rows), labels)

        sources, held = hold_out(corpus.sources.values())
        plan = partial(
            Plan,
            steps=self.settings.steps,
            gradient_limit=1,
            decays=True,
            check_every=CHECK_EVERY,
            patience=2,
        )
        text = np.setdiff1d(np.arange(len(reviews)), held)
        loop = TrainingLoop(both, reviews, held, context)
        loop.run(plan("PBLM", share=0.5), PIVOT_RATE, pivot_loss, text)
        loop.run(plan("PBLM-LSTM"), LABEL_RATE, label_loss, np.concatenate(sources))
        return network

    def log_odds(self, reviews: pd.DataFrame) -> Tensor:
        numbered = self._numbered(Tokens.of(reviews))
        log_odds = torch.zeros(len(reviews), dtype=torch.float64)
        for rows in _batches(numbered, np.arange(len(reviews))):
            log_odds[rows] = self.network(numbered, rows)
        return log_odds

    def _numbered(self, tokens: Tokens) -> list[Tensor]:
        numbers = {word: number for number, word in enumerate(self.words)}
        return by_review(tokens, tokens.values(lambda word: numbers.get(word, 0), np.int64))

    def _pivots(self, corpus: Corpus) -> list[str]:
        grams, is_target = corpus.counts.sign(), corpus.is_target
        own = grams[~is_target]
        target = grams[is_target] if is_target.any() else own
        texts = SourceTexts(grams[: len(corpus.labels)], corpus.labels, own, target)
        return [self.vocabulary.grams[at] for at in choose_pivots(texts, self.settings.pivots)]


def _batches(reviews: list[Tensor], rows: Array) -> list[Array]:
    return [rows[at] for at in within_tokens([len(reviews[x]) for x in rows], TOKENS_AT_ONCE)]


def next_pivots(tokens: Tokens, pivots: list[str]) -> Array:
    """For each token: the pivot pair that follows it, or else the pivot word, or else `NONE`.

    A word that ends a pivot pair is not predicted again.
    """
    numbers = {word: number for number, word in enumerate(tokens.words)}
    size = len(numbers)
    firsts, lasts = tokens.word[:-1].astype(np.int64), tokens.word[1:]
    spelled = ([numbers[word] for word in pivot.split(" ")] for pivot in pivots)
    keys = pd.Index([x[0] if len(x) == 1 else (x[0] + 1) * size + x[1] for x in spelled])
    pair, alone = (keys.get_indexer(pd.Index(x)) + 1 for x in ((firsts + 1) * size + lasts, lasts))
    pair[tokens.opens_sentence[1:]] = NONE
    alone[pair != NONE] = NONE
    next_pair = np.append(pair[1:], NONE)
    following = np.where(next_pair == NONE, alone, next_pair) * (np.diff(tokens.review) == 0)
    return np.append(following, NONE)


def by_review(tokens: Tokens, values: Array) -> list[Tensor]:
    """From a value for each token. A long review keeps its two ends."""
    parts = np.split(values, tokens.sentence_edges[tokens.review_edges[1:-1]])
    return [torch.tensor(both_ends(part.tolist(), MAX_TOKENS)) for part in parts]


def padded(sequences: list[Tensor], rows: Array, device: torch.device, filler: int = 0) -> Tensor:
    return send(pad_sequence([sequences[at] for at in rows], True, filler), device)
