"""Teaches the transformer which opinions make the same point, and keeps what changed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from crowdvoice.bench.themes.losses import TOKENS_A_PART, naming_loss, step_loss
from crowdvoice.bench.themes.network import Network
from crowdvoice.bench.themes.own_sets import JudgedNames, Product
from crowdvoice.bench.themes.steps import draw_steps
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.state import Array
from crowdvoice.models.themes.meanings.reading import rows_of
from crowdvoice.models.themes.meanings.vectors import POINT, SUBJECT
from crowdvoice.models.training.batching import within_tokens
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.low_rank import add_changes, changes_between, thaw_upper_layers
from crowdvoice.models.training.torch_support import resolve_device, seeded
from crowdvoice.models.training.trainer import Plan, Trainer

STEPS, RATE, HEAD_RATE, WARM_UP = 2400, 1e-4, 3e-4, 40
FROZEN_LAYERS, RANK = 4, 64
# In the second round, every other step is one of judged names.
NAMING_STEPS, GROUPS_A_STEP = 1400, 2


def learn(base: Checkpoint, products: Sequence[Product], context: Context) -> dict[str, Array]:
    """The weights that `add_changes` takes."""
    steps = draw_steps(products, STEPS, np.random.default_rng(context.seed))
    with seeded(context.seed, device := resolve_device(context.request.device)):
        network = Network(base).to(device)
        _start_at_main_axes(network, [each.text for step in steps[:40] for each in step])
        _tune(network, STEPS, lambda at: step_loss(network, steps[at]), context)
    return changes_between(Network(base), network.cpu(), RANK)


def learn_names(
    base: Checkpoint,
    learned: Mapping[str, Array],
    products: Sequence[Product],
    groups: Sequence[JudgedNames],
    context: Context,
) -> dict[str, Array]:
    """A second round, on groups that the weights of the first one found."""
    draw = np.random.default_rng([context.seed, 1])
    steps = draw_steps(products, NAMING_STEPS, draw)
    turns = np.resize(draw.permutation(len(groups)), (NAMING_STEPS, GROUPS_A_STEP))

    def loss_at(at: int) -> Tensor:
        if at % 2:
            return step_loss(network, steps[at])
        return torch.stack([naming_loss(network, groups[x]) for x in turns[at // 2]]).mean()

    with seeded(context.seed, device := resolve_device(context.request.device)):
        network = Network(base)
        add_changes(network, learned)
        _tune(network.to(device), NAMING_STEPS, loss_at, context)
    return changes_between(Network(base), network.cpu(), RANK)


def _tune(network: Network, steps: int, loss_at: Callable[[int], Tensor], context: Context) -> None:
    tuned = thaw_upper_layers(network, FROZEN_LAYERS)
    head: dict[str, Any] = {"params": network.head.parameters(), "lr": HEAD_RATE}
    optimiser = torch.optim.AdamW([{"params": tuned.parameters()}, head], RATE, fused=True)
    plan = Plan("meanings", steps, gradient_limit=1, decays=True, warm_up=WARM_UP)
    Trainer(network, optimiser, plan).run(context, loss_at)


@torch.no_grad()
def _start_at_main_axes(network: Network, texts: Sequence[str]) -> None:
    """So that the head starts with all that the base model knows of likeness."""
    rows = rows_of(texts, network.tokeniser)
    parts = within_tokens(list(map(len, rows)), TOKENS_A_PART)
    pooled = torch.cat([network.pooled([rows[at] for at in part]) for part in parts])
    axes = torch.linalg.svd(pooled - pooled.mean(0), full_matrices=False)[2]
    network.head.weight.zero_()
    for part in (POINT, SUBJECT):
        own = network.head.weight[part]
        own[: len(axes)] = axes[: len(own)]
    network.head.bias.copy_(-network.head.weight @ pooled.mean(0))
