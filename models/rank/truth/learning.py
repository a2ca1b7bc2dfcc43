"""Trains a network on the truth loss, and asks it for an item's credibilities."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from crowdvoice.models.rank.truth.networks import truth_loss
from crowdvoice.models.rank.truth.settings import TruthSettings
from crowdvoice.models.rank.truth.sif import SifSpace
from crowdvoice.models.rank.wording import Texts
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import send
from crowdvoice.models.training.trainer import Plan, Trainer

ANSWERS_A_BATCH = 64
# The convolutions read this many of an answer's words. Its SIF vector has them all.
MAX_WORDS = 64


def train(
    network: nn.Module,
    items: Sequence[Texts],
    space: SifSpace,
    settings: TruthSettings,
    context: Context,
) -> None:
    """Each step draws an item, the larger the likelier, and a batch of its answers."""
    if not (items := [texts for texts in items if len(texts) > 1]):
        return
    device = next(network.parameters()).device
    sizes = torch.tensor([float(len(texts)) for texts in items])
    optimiser = torch.optim.Adam(network.parameters(), lr=settings.learning_rate)

    def loss_at(_: int) -> Tensor:
        texts = items[int(sizes.multinomial(1))]
        batch = texts[torch.randperm(len(texts))[:ANSWERS_A_BATCH].numpy()].words()
        answers, words = (send(tensor, device) for tensor in _inputs(batch, space))
        return truth_loss(network(answers, words), answers, settings.entropy_weight)

    Trainer(network, optimiser, Plan("truth loss", settings.steps)).run(context, loss_at)


@torch.no_grad()
def credibilities(network: nn.Module, texts: Sequence[list[str]], space: SifSpace) -> Array:
    """The paper's z: a softmax over one item's answers."""
    starts = range(0, len(texts), ANSWERS_A_BATCH)
    logits = [network(*_inputs(texts[at : at + ANSWERS_A_BATCH], space)) for at in starts]
    return torch.cat(logits).double().softmax(0).numpy()


def _inputs(texts: Sequence[list[str]], space: SifSpace) -> tuple[Tensor, Tensor]:
    length = min(MAX_WORDS, max(1, *(len(text) for text in texts)))
    return torch.from_numpy(space.encode(texts)), torch.from_numpy(space.sequences(texts, length))
