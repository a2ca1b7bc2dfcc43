"""The one training loop: mixed precision, loss curves, early stopping and resuming."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, LossPoint
from crowdvoice.models.training.torch_support import (
    export_weights,
    import_weights,
    mixed_precision,
    needs_scaling,
    send,
)

log = logging.getLogger(__name__)

# A decaying rate stays whole for the first steps, and falls to nothing over this share of them.
DECAY_SHARE = 0.5


@dataclass(frozen=True)
class Plan:
    """One loop.

    Attributes:
        share: its part of the steps that are left in the method's budget.
        check_every: steps between two points of the loss curve.
        patience: it stops after this many points in a row with no better validation loss.
        warm_up: a decaying rate rises from nothing over this many steps.
    """

    label: str
    steps: int
    share: float = 1.0
    gradient_limit: float | None = None
    decays: bool = False
    check_every: int = 20
    patience: int = 3
    warm_up: int = 1


@dataclass
class Trainer:
    """`network` holds all that changes from step to step, apart from torch's random state."""

    network: nn.Module
    optimiser: torch.optim.Optimizer
    plan: Plan
    points: list[LossPoint] = field(default_factory=list)
    best_weights: dict[str, Array] = field(default_factory=dict)

    def run(
        self,
        context: Context,
        loss_at: Callable[[int], Tensor],
        validation_loss: Callable[[], Tensor] | None = None,
    ) -> None:
        """Descend on each step's loss. With validation, the network ends at its best point."""
        plan, budget, progress = self.plan, context.budget, context.progress
        first, allowed = budget.taken, budget.allowance(plan.steps, plan.share)
        if progress and (saved := progress.load(first)):
            self._restore(saved)
            log.info("%s: resuming after step %d", plan.label, self.points[-1].step - first)
        scaler = torch.amp.GradScaler(enabled=needs_scaling(self._device) and self._may_halve)
        losses = []
        for step in budget.steps(plan.label, plan.steps, plan.share):
            if self.points and budget.taken <= self.points[-1].step:
                continue
            if plan.decays:
                self._scale_rate(
                    min(1.0, (step + 1) / plan.warm_up, (1 - step / allowed) / DECAY_SHARE)
                )
            with self._precision():
                loss = loss_at(step)
            self._step(loss, scaler)
            losses.append(loss.detach())
            if len(losses) == plan.check_every or step + 1 == allowed:
                self._check(budget.taken, float(torch.stack(losses).mean()), validation_loss)
                losses.clear()
                if self._points_since_best() >= plan.patience:
                    break
                if progress and progress.is_due:
                    progress.save(first, self._state())
        budget.losses += self.points
        if self.best_weights:
            import_weights(self.network, self.best_weights, "")

    @property
    def _device(self) -> torch.device:
        return next(self.network.parameters()).device

    @cached_property
    def _may_halve(self) -> bool:
        """Autocast runs cuDNN's recurrent layers in float16 even when it is asked for bfloat16.

        With no loss scale, their small gradients would round to zero.
        """
        return not any(isinstance(layer, nn.RNNBase) for layer in self.network.modules())

    def _precision(self) -> AbstractContextManager[object]:
        return mixed_precision(self._device) if self._may_halve else nullcontext()

    def _scale_rate(self, share: float) -> None:
        for group in self.optimiser.param_groups:
            group["lr"] = share * group.setdefault("initial_lr", group["lr"])

    def _step(self, loss: Tensor, scaler: torch.amp.GradScaler) -> None:
        self.optimiser.zero_grad()
        torch.autograd.backward(scaler.scale(loss))
        if self.plan.gradient_limit:
            scaler.unscale_(self.optimiser)
            nn.utils.clip_grad_norm_(self.network.parameters(), self.plan.gradient_limit)
        scaler.step(self.optimiser)
        scaler.update()

    def _check(self, step: int, loss: float, validation_loss: Callable[[], Tensor] | None) -> None:
        validation = None
        if validation_loss:
            self.network.eval()
            with torch.no_grad(), self._precision():
                validation = float(validation_loss())
            self.network.train()
        self.points.append(LossPoint(self.plan.label, step, loss, validation))
        if validation_loss and not self._points_since_best():
            weights = export_weights(self.network, "")
            self.best_weights = {name: array.copy() for name, array in weights.items()}

    def _points_since_best(self) -> int:
        losses = [point.validation for point in self.points if point.validation is not None]
        # A tie goes to the later weights, since a loss such as DQN's ROUGE moves in steps.
        return losses[::-1].index(min(losses)) if losses else 0

    def _state(self) -> State:
        moments = {
            f"{parameter} {name}": value.cpu().numpy()
            for parameter, values in self.optimiser.state_dict()["state"].items()
            for name, value in values.items()
        }
        return (
            State({"random": torch.get_rng_state().numpy()}, {"points": self.points})
            | State(export_weights(self.network, "")).under("now")
            | State(self.best_weights).under("best")
            | State(moments).under("optimiser")
        )

    def _restore(self, state: State) -> None:
        import_weights(self.network, state.part("now").arrays, "")
        moments: dict[int, dict[str, Any]] = defaultdict(dict)
        for key, array in state.part("optimiser").arrays.items():
            parameter, name = key.split()
            moments[int(parameter)][name] = torch.tensor(array)
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        torch.set_rng_state(torch.tensor(state.arrays["random"]))
        self.points = [LossPoint(*point) for point in state.values["points"]]
        self.best_weights = state.part("best").arrays


def mean_loss(batches: Iterable[tuple[Tensor, int]]) -> Tensor:
    """From each batch's mean loss and size."""
    losses, sizes = zip(*batches, strict=True)
    stacked = torch.stack(losses)
    return (stacked * send(torch.tensor(sizes), stacked.device)).sum() / sum(sizes)
