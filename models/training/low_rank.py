"""What tuning changed in a network, in a form that is small enough to ship.

A head's weights are whole. The `encoder`'s are changes, and a matrix's is two thin factors.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from crowdvoice.models.state import Array

ENCODER, UP, DOWN = "encoder.", "/up", "/down"


@torch.no_grad()
def changes_between(base: nn.Module, tuned: nn.Module, rank: int) -> dict[str, Array]:
    """A matrix's change is cut to its `rank` largest singular values."""
    before = dict(base.named_parameters())
    found: dict[str, Tensor] = {}
    for name, weights in tuned.named_parameters():
        if not name.startswith(ENCODER):
            found[name] = weights
        elif weights.requires_grad and weights.ndim == 1:
            found[name] = weights - before[name]
        elif weights.requires_grad:
            left, sizes, right = torch.linalg.svd(weights - before[name], full_matrices=False)
            roots = sizes[:rank].sqrt()
            found[name + UP] = left[:, :rank] * roots
            found[name + DOWN] = roots[:, None] * right[:rank]
    return {name: each.half().contiguous().numpy() for name, each in found.items()}


def change_of(learned: Mapping[str, Array], name: str) -> Array | None:
    if name + UP in learned:
        up, down = (learned[name + each].astype(np.float32) for each in (UP, DOWN))
        product: Array = up @ down
        return product
    return learned[name].astype(np.float32) if name in learned else None


@torch.no_grad()
def add_changes(network: nn.Module, learned: Mapping[str, Array]) -> None:
    for name, weights in network.named_parameters():
        if (change := change_of(learned, name)) is not None:
            weights.mul_(name.startswith(ENCODER)).add_(torch.from_numpy(change))


def thaw_upper_layers(network: nn.Module, frozen: int) -> nn.Module:
    """Readies the `encoder` for tuning, and returns the layers that will change."""
    encoder = network.get_submodule("encoder")
    layers = encoder.get_submodule("encoder.layer")
    assert isinstance(layers, nn.ModuleList)
    encoder.requires_grad_(False)
    tuned = layers[min(frozen, len(layers) - 1) :].requires_grad_(True)
    # On a CPU, the fused attention's backward pass takes a third of a step.
    encoder.set_attn_implementation("eager")  # type: ignore[operator]
    # Dropout is slow there too, so only the tuned layers' outputs have it.
    network.eval()
    for layer in tuned:
        layer.get_submodule("output").train()
    return tuned
