"""What every torch method needs: a device, seeding, and weights as plain arrays."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from crowdvoice.core.errors import UserError
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context

BFLOAT16_FLAGS = ("avx512_bf16", "amx_bf16")


def resolve_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise UserError(
            "The device is cuda, but torch finds no GPU. "
            "Set --device, or training.device in params.yaml, to auto or cpu."
        )
    return torch.device(name)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch within the block, and leave the caller's random state as it was."""
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """For small networks: threads cost them more than they save, and change the order of sums."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def reproducible(context: Context) -> Iterator[torch.device]:
    """The device to train a small network on, within a block that is seeded and on one thread."""
    device = resolve_device(context.request.device)
    with seeded(context.seed, device), one_thread():
        yield device


def mixed_precision(device: torch.device, on_a_cpu_too: bool = False) -> torch.autocast:
    """bfloat16 where there is one, since T5 overflows float16. A CPU without it would be slower."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.float16 if needs_scaling(device) else torch.bfloat16)
    has_bfloat16 = any(torch.cpu.get_capabilities().get(name) for name in BFLOAT16_FLAGS)
    return torch.autocast(device.type, torch.bfloat16, enabled=on_a_cpu_too and has_bfloat16)


def needs_scaling(device: torch.device) -> bool:
    """Only float16 does. Scaling reads a flag back from the GPU in every step."""
    return device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False)


def compacts(device: torch.device) -> bool:
    """Whether to drop padding and finished rows. A GPU masks them: it would stall to say which."""
    return device.type == "cpu"


def places_of(values: Tensor, wanted: Tensor) -> Tensor:
    """`values[wanted]` on a device that compacts. Elsewhere every place, for the caller to mask."""
    return values[wanted] if compacts(values.device) else values.flatten(0, wanted.ndim - 1)


def padded(rows: Sequence[list[int]], width: int = 0) -> Tensor:
    """With zeros, up to `width` or else to the longest."""
    width = width or max(map(len, rows))
    return torch.tensor([each + [0] * (width - len(each)) for each in rows])


def send(tensor: Tensor, device: torch.device) -> Tensor:
    """From the host. A plain copy would wait until the GPU has done all its earlier work."""
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def export_weights(network: nn.Module, prefix: str) -> dict[str, Array]:
    """The weights on the CPU, so that a model trained on a GPU loads anywhere."""
    weights = network.state_dict(prefix=prefix)
    return {name: tensor.detach().cpu().numpy() for name, tensor in weights.items()}


def import_weights(network: nn.Module, arrays: dict[str, Array], prefix: str) -> None:
    own = {name: array for name, array in arrays.items() if name.startswith(prefix)}
    network.load_state_dict({name.removeprefix(prefix): torch.tensor(own[name]) for name in own})
