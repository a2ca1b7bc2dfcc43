"""Likelihood training, then the discriminators alone, then all the networks in turn."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
import torch
from torch import Tensor, nn

from crowdvoice.models.suggest.paper.dataset import MAX_TOKENS, PADDING, Batch, CommentDataset
from crowdvoice.models.suggest.paper.discriminators import NO_TOKEN, Discriminators
from crowdvoice.models.suggest.paper.generator import Generator, Generators, Memory
from crowdvoice.models.suggest.paper.settings import AdversarialSettings
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import places_of
from crowdvoice.models.training.trainer import Plan, Trainer

BATCH, POLICY_BATCH, VALIDATION_BATCH = 64, 33, 512
LIKELIHOOD_RATE, DISCRIMINATOR_RATE, L2 = 0.005, 0.001, 1e-4
GRADIENT_LIMIT = 2.0
MIN_BETWEEN_CHECKS, MAX_BETWEEN_CHECKS = 10, 100
ROUNDS_A_POINT = 5

Reward = Callable[[Tensor, Tensor], Tensor]


@dataclass
class GanTrainer:
    generators: Generators
    dataset: CommentDataset
    context: Context

    def pretrain(self, validation: CommentDataset, steps: int, share: float) -> None:
        draw = np.random.default_rng(self.context.seed)
        places = validation.balanced(min(VALIDATION_BATCH, 3 * len(validation.comments)), draw)
        held_out = validation.batch(places, draw, related_from=self.dataset)
        between = min(max(self._an_epoch(BATCH), MIN_BETWEEN_CHECKS), MAX_BETWEEN_CHECKS)
        optimiser = torch.optim.Adam(self.generators.parameters(), LIKELIHOOD_RATE, fused=True)
        plan = Plan("generator", steps, share, GRADIENT_LIMIT, decays=True, check_every=between)
        Trainer(self.generators.train(), optimiser, plan).run(
            self.context,
            lambda _: self.generators.likelihood_loss(self._batch(BATCH)),
            lambda: self.generators.likelihood_loss(held_out),
        )
        # From here on its own samples train it, and they must come from the policy that is scored.
        # Not `eval`, in which cuDNN's LSTM has no backward pass.
        for grade in range(len(self.generators)):
            self.generators.of_grade(grade).dropout.p = 0

    def train_adversarially(
        self, discriminators: Discriminators, settings: AdversarialSettings
    ) -> None:
        """A step moves one network: Adam passes over those that its loss does not reach."""
        rounds = min(settings.rounds, self._an_epoch(POLICY_BATCH))
        judging = {"lr": DISCRIMINATOR_RATE, "weight_decay": L2}
        optimiser = torch.optim.Adam([{"params": discriminators.parameters(), **judging}])
        turns = discriminators.turns
        plan = Plan("discriminators", rounds * turns, 0.5, check_every=ROUNDS_A_POINT * turns)
        Trainer(discriminators, optimiser, plan).run(
            self.context, lambda step: self._discriminator_loss(discriminators, step % turns)
        )

        def loss_at(step: int) -> Tensor:
            if turn := step % (turns + 1):
                return self._discriminator_loss(discriminators, turn - 1)
            return self._policy_loss(discriminators, settings.rollouts)

        policy = {"params": self.generators.parameters(), "lr": settings.learning_rate}
        optimiser = torch.optim.Adam([policy, {"params": discriminators.parameters(), **judging}])
        between = ROUNDS_A_POINT * (turns + 1)
        plan = Plan("adversarial", rounds * (turns + 1), 1, GRADIENT_LIMIT, check_every=between)
        everything = nn.ModuleList([self.generators, discriminators])
        Trainer(everything, optimiser, plan).run(self.context, loss_at)

    def _discriminator_loss(self, discriminators: Discriminators, turn: int) -> Tensor:
        shares = list(self.generators.shares(self._batch(BATCH)))
        with torch.no_grad():
            fake = [each.sample(each.start(own.related, own.grades)) for each, own in shares]
        real, grades = [own.comments for _, own in shares], [own.grades for _, own in shares]
        return discriminators.train().loss(turn, *map(torch.cat, (real, fake, grades)))

    def _policy_loss(self, discriminators: Discriminators, rollouts: int) -> Tensor:
        losses, reward = [], discriminators.eval().reward
        for generator, own in self.generators.shares(self._batch(POLICY_BATCH)):
            memory = generator.start(own.related, own.grades)
            written = generator.sample(memory)
            rewards = token_rewards(generator, memory, written, reward, rollouts)
            is_real = written != PADDING
            grades = places_of(own.grades[:, None].where(is_real, NO_TOKEN), is_real)
            log_chances = generator.log_chances(memory, written)
            losses.append(discriminators.policy_loss(log_chances, rewards, grades))
        return torch.stack(losses).mean()

    def _batch(self, size: int) -> Batch:
        """It depends on the seed and the step alone, so that a run can resume."""
        draw = np.random.default_rng([self.context.seed, self.context.budget.taken])
        return self.dataset.batch(self.dataset.balanced(size, draw), draw)

    def _an_epoch(self, size: int) -> int:
        return ceil(len(self.dataset.comments) / size)


@torch.no_grad()
def token_rewards(
    generator: Generator, memory: Memory, written: Tensor, reward: Reward, rollouts: int
) -> Tensor:
    """The mean reward of each token's completions, in the order of `log_chances`. In one batch."""
    cells = torch.arange(written.numel(), device=written.device).view_as(written)
    cells = places_of(cells, written != PADDING).repeat_interleave(rollouts)
    rows, places = cells // MAX_TOKENS, cells % MAX_TOKENS
    is_later = torch.arange(MAX_TOKENS, device=written.device) > places[:, None]
    states = Memory(*(each[rows, places] for each in generator.memories(memory, written)))
    completed = generator.complete(states, written[rows].masked_fill(is_later, PADDING))
    return reward(completed, states.grades).view(-1, rollouts).mean(1)
