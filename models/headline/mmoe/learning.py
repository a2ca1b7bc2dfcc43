"""Trains the network, with the paper's pretraining if the settings ask for it."""

import torch
from torch import Tensor

from crowdvoice.models.headline.mmoe.network import Network
from crowdvoice.models.headline.mmoe.words import Batch, Example
from crowdvoice.models.training.batching import TrainingBatches, within_tokens
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.trainer import Plan, Trainer, mean_loss

BATCH = 64
TOKENS_AT_ONCE = {"cpu": 8192, "cuda": 32768}
GRADIENT_LIMIT = 2.0
# Validation comes once an epoch, within these numbers of steps.
MIN_BETWEEN_CHECKS, MAX_BETWEEN_CHECKS = 10, 150


def learn(
    network: Network,
    training: list[Example],
    validation: list[Example],
    share: float,
    context: Context,
) -> None:
    settings, device = network.settings, network.embed.weight.device
    batches = TrainingBatches([len(each.read) for each in training], BATCH, context.seed)
    lengths = [len(each.read) for each in validation]
    held_out = [
        Batch.of([validation[at] for at in rows], device)
        for rows in within_tokens(lengths, TOKENS_AT_ONCE[device.type])
    ]
    between = min(max(batches.an_epoch, MIN_BETWEEN_CHECKS), MAX_BETWEEN_CHECKS)
    first_step = context.budget.taken + 1

    def loss_at(_: int) -> Tensor:
        # Counted over both loops, so that the second goes on where the first left off.
        rows = batches[context.budget.taken - first_step]
        return network.loss(Batch.of([training[at] for at in rows], device))

    def validation_loss() -> Tensor:
        return mean_loss((network.loss(batch), len(batch.read)) for batch in held_out)

    def descend(label: str, steps: int, share: float, decays: bool) -> None:
        optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
        plan = Plan(label, steps, share, GRADIENT_LIMIT, decays, between)
        Trainer(network, optimiser, plan).run(context, loss_at, validation_loss)

    if alone := round(settings.pretrain * settings.steps):
        network.shares = False
        descend("pretraining", alone, share * settings.pretrain, decays=False)
        network.shares = True
    descend(f"{network.wiring} network", settings.steps - alone, share, decays=True)
