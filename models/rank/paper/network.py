"""The network that gives an answer its credibility logit, and the loss that trains it.

Like its rivals, it takes the answers' SIF vectors (answers, dimensions) and their weighted word
vectors (answers, words, dimensions), and reads one answer at a time, so row order cannot matter.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from crowdvoice.models.rank.paper.settings import Capsules, TruthSettings
from crowdvoice.models.rank.paper.sif import SifSpace
from crowdvoice.models.rank.texts import Texts
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import send
from crowdvoice.models.training.trainer import Plan, Trainer

WIDTHS, FILTERS = (1, 3, 5), 16
FEATURES = len(WIDTHS) * FILTERS
PRIMARY_KINDS, SEMANTIC_CAPSULES, CAPSULE_SIZE = 4, 4, 8
ROUTING_ROUNDS = 3
ANSWERS_A_BATCH = 64
# The convolutions read this many of an answer's words. Its SIF vector has them all.
MAX_WORDS = 64
# Without dropout, the ranking swings with the seed.
DROPOUT = 0.5


def truth_loss(logits: Tensor, answers: Tensor, entropy_weight: float) -> Tensor:
    """sum z dist(x, truth) - weight * entropy(z), with truth = sum z x and z = softmax(logits).

    Each answer is compared with the truth of the others. One that took part in its own truth would
    be at no distance from it once it had all the weight, and networks do find that minimum.
    """
    credibility = logits.softmax(0)
    is_own = torch.eye(len(logits), dtype=torch.bool, device=logits.device)
    truths = logits.masked_fill(is_own, -torch.inf).softmax(1) @ answers
    distances = 1 - functional.cosine_similarity(answers, truths)
    entropy = -credibility @ logits.log_softmax(0)
    return credibility @ distances - entropy_weight * entropy


def squash(vectors: Tensor) -> Tensor:
    """Keeps the direction, and turns a length n into n² / (1 + n²)."""
    squared = vectors.square().sum(-1, keepdim=True)
    return vectors * (squared + 1e-12).sqrt() / (1 + squared)


def route(votes: Tensor) -> Tensor:
    """Dynamic routing: (answers, outputs, inputs, size) to (answers, outputs, size)."""
    agreement = votes.new_zeros(votes.shape[:-1])
    for _ in range(ROUTING_ROUNDS):
        outputs = squash((agreement.softmax(1)[:, :, None] @ votes)[:, :, 0])
        agreement = agreement + (votes @ outputs[..., None])[..., 0]
    return outputs


class Convolutions(nn.Module):
    """Filters of several widths: (answers, words, FEATURES), zero past an answer's end."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv1d(dimensions, FILTERS, width, padding="same") for width in WIDTHS
        )

    def forward(self, words: Tensor) -> Tensor:
        features = torch.cat([layer(words.mT) for layer in self.layers], dim=1).mT
        return features.relu() * words.any(-1, keepdim=True)


class CapsuleNetwork(nn.Module):
    """Caps-Truth. Without semantic capsules, the mean over words feeds the dense layer."""

    def __init__(self, dimensions: int, capsules: Capsules) -> None:
        super().__init__()
        self.convolutions = Convolutions(dimensions)
        self.primary = self.transforms = None
        kinds, size = 1, FEATURES
        if capsules in ("both", "primary"):
            kinds, size = PRIMARY_KINDS, CAPSULE_SIZE
            # No bias, so that padding stays zero and casts no vote.
            self.primary = nn.Linear(FEATURES, kinds * size, bias=False)
        if capsules in ("both", "semantic"):
            shape = (SEMANTIC_CAPSULES, kinds, size, CAPSULE_SIZE)
            self.transforms = nn.Parameter(0.1 * torch.randn(shape))
            kinds, size = SEMANTIC_CAPSULES, CAPSULE_SIZE
        self.dense = nn.Linear(kinds * size, 1)

    def forward(self, answers: Tensor, words: Tensor) -> Tensor:
        capsules = self.convolutions(words)[:, :, None]
        if self.primary is not None:
            capsules = squash(self.primary(capsules).view(*words.shape[:2], PRIMARY_KINDS, -1))
        if self.transforms is None:
            pooled = capsules.sum(1) / words.any(-1).sum(1).clamp(min=1)[:, None, None]
        else:
            votes = torch.einsum("awki,okij->aowkj", capsules, self.transforms)
            pooled = route(votes.flatten(2, 3))
        logits: Tensor = self.dense(pooled.flatten(1))
        return logits[:, 0]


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
        logits = network(functional.dropout(answers, DROPOUT), functional.dropout(words, DROPOUT))
        return truth_loss(logits, answers, settings.entropy_weight)

    plan = Plan("truth loss", settings.steps, decays=True)
    Trainer(network, optimiser, plan).run(context, loss_at)


@torch.no_grad()
def credibilities(network: nn.Module, texts: Sequence[list[str]], space: SifSpace) -> Array:
    """The paper's z: a softmax over one item's answers."""
    starts = range(0, len(texts), ANSWERS_A_BATCH)
    logits = [network(*_inputs(texts[at : at + ANSWERS_A_BATCH], space)) for at in starts]
    return torch.cat(logits).double().softmax(0).numpy()


def _inputs(texts: Sequence[list[str]], space: SifSpace) -> tuple[Tensor, Tensor]:
    length = min(MAX_WORDS, max(1, *(len(text) for text in texts)))
    return torch.from_numpy(space.encode(texts)), torch.from_numpy(space.sequences(texts, length))
