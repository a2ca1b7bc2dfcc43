"""Fine-tunes the transformer on marked examples, and keeps what changed in a small form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from crowdvoice.bench.opinions.examples import Example, Marking, answers_for, pieces_of
from crowdvoice.bench.opinions.network import Network
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.opinions.reader.windows import WINDOW_TOKENS, Window, split, tokenise
from crowdvoice.models.opinions.scores import CONTINUES, KINDS, NONE, REQUEST
from crowdvoice.models.state import Array
from crowdvoice.models.training.batching import within_tokens
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.low_rank import add_changes, changes_between, thaw_upper_layers
from crowdvoice.models.training.torch_support import mixed_precision, resolve_device, seeded
from crowdvoice.models.training.trainer import Plan, Trainer

EPOCHS, TOKENS_A_STEP, RATE, HEAD_RATE, WARM_UP = 3, 1400, 1.2e-4, 1e-3, 100
# The lowest layers align the languages, and most examples are English.
FROZEN_LAYERS = 3
# This share of the reviews is read in short windows, since users bring single sentences too.
SHORT_SHARE, SHORT_TOKENS = 0.25, 40
SIDE_LOSS_WEIGHT, TARGET_LOSS_WEIGHT = 0.5, 0.3
RANK = 64
# The encoder goes only this far from the base model towards the tuned one (Wortsman and others,
# 2022). It then reads real reviews better in languages of which it saw only invented ones.
KEPT_SHARE = 0.7
TEMPERATURES = np.geomspace(0.5, 3, 60)


class Lessons:
    """Examples as tokens, with the answers for their pieces."""

    def __init__(self, examples: Sequence[Example], network: Network) -> None:
        self.examples, self.pieces = examples, pieces_of(examples)
        self.answers = answers_for(examples, self.pieces)
        reviews = np.unique(self.pieces.review)
        self.reviews = list(tokenise(self.pieces, reviews, network.tokeniser))

    def batches(self, draw: np.random.Generator, short_share: float) -> list[list[Window]]:
        """One epoch."""
        sizes = np.where(draw.random(len(self.reviews)) < short_share, SHORT_TOKENS, WINDOW_TOKENS)
        order = draw.permutation(len(sizes))
        windows = [x for at in order for x in split(self.reviews[at], self.pieces, sizes[at])]
        # Some slack in the lengths mixes the sets, whose reviews differ in length.
        lengths = [len(each) + 2 + int(draw.integers(len(each) // 8 + 3)) for each in windows]
        found = [[windows[at] for at in each] for each in within_tokens(lengths, TOKENS_A_STEP)]
        return [found[at] for at in draw.permutation(len(found))]

    def targets(self, window: Window) -> Array:
        """For each token. Unknown outside an opinion, and in a set that marks only some."""
        example = self.examples[self.pieces.review[window.piece[0]]]
        field, found = self.pieces.field[window.piece] % 2, np.zeros(len(window))
        for mark in example.marks:
            start, end = mark.target or (0, 0)
            found[(field == mark.field) & (window.start < end) & (window.end > start)] = 1
        is_known = ~self.answers.kinds[window.piece, NONE] & (
            example.marking is not Marking.TARGETS
        )
        return np.where(is_known, found, np.nan)


@dataclass(frozen=True)
class Tuner:
    base: Checkpoint
    context: Context

    def learn(
        self, training: Sequence[Example], development: Sequence[Example]
    ) -> dict[str, Array]:
        """The weights that `add_changes` takes."""
        device = resolve_device(self.context.request.device)
        with seeded(self.context.seed, device):
            network = Network(self.base).to(device)
            self._train(network, Lessons(training, network))
        small = Network(self.base)
        _draw_back(network.cpu(), small)
        learned = changes_between(small, network, RANK)
        add_changes(small, learned)
        temperature = _temperature(small.to(device).eval(), Lessons(development, small))
        for name in ("piece_head.weight", "piece_head.bias"):
            learned[name][:KINDS] /= temperature
        return learned

    def _train(self, network: Network, lessons: Lessons) -> None:
        tuned = thaw_upper_layers(network, FROZEN_LAYERS)
        draw = np.random.default_rng(self.context.seed)
        heads = [*network.piece_head.parameters(), *network.token_head.parameters()]
        groups: list[dict[str, Any]] = [
            {"params": tuned.parameters()},
            {"params": heads, "lr": HEAD_RATE},
        ]
        batches = [each for _ in range(EPOCHS) for each in lessons.batches(draw, SHORT_SHARE)]
        plan = Plan("reader", len(batches), gradient_limit=1, decays=True, warm_up=WARM_UP)
        trainer = Trainer(network, torch.optim.AdamW(groups, RATE, fused=True), plan)
        trainer.run(self.context, lambda step: _loss(network, lessons, batches[step]))


@torch.no_grad()
def _draw_back(tuned: Network, base: Network) -> None:
    for own, original in zip(tuned.encoder.parameters(), base.encoder.parameters(), strict=True):
        own.lerp_(original, 1 - KEPT_SHARE)


def _loss(network: Network, lessons: Lessons, windows: list[Window]) -> Tensor:
    with mixed_precision(network.piece_head.weight.device, on_a_cpu_too=True):
        pieces, logits, targets = network(windows)
    kinds, request, continues = (each[pieces] for each in lessons.answers)
    # A window's first piece cannot see what it would continue.
    continues[np.isin(pieces, [each.piece[0] for each in windows])] = np.nan
    side = _binary_loss(logits[:, REQUEST], request) + _binary_loss(logits[:, CONTINUES], continues)
    wanted = np.concatenate(list(map(lessons.targets, windows)))
    side += TARGET_LOSS_WEIGHT * _binary_loss(targets, wanted)
    return _kind_losses(logits, kinds).mean() + SIDE_LOSS_WEIGHT * side / len(pieces)


def _kind_losses(logits: Tensor, allowed: Array) -> Tensor:
    """Minus the logarithm of the probability of all the kinds that each piece may have."""
    is_ruled_out = ~torch.from_numpy(allowed).to(logits.device)
    return -logits[:, :KINDS].log_softmax(1).masked_fill(is_ruled_out, -1e4).logsumexp(1)


def _binary_loss(logits: Tensor, answers: Array) -> Tensor:
    """Summed over the answers that are known."""
    wanted = torch.from_numpy(answers).to(logits)
    is_known = ~wanted.isnan()
    return binary_cross_entropy_with_logits(logits[is_known], wanted[is_known], reduction="sum")


@torch.no_grad()
def _temperature(network: Network, lessons: Lessons) -> float:
    """What the kinds' logits are divided by, so that their probabilities can be believed."""
    outputs = [network(each) for each in lessons.batches(np.random.default_rng(0), 0)]
    logits = torch.cat([each.logits for each in outputs])
    allowed = lessons.answers.kinds[np.concatenate([each.pieces for each in outputs])]
    return float(min(TEMPERATURES, key=lambda each: _kind_losses(logits / each, allowed).mean()))
