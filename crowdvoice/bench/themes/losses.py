"""What tuning wants of the encodings."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from crowdvoice.bench.themes.network import Network
from crowdvoice.bench.themes.own_sets import JudgedNames
from crowdvoice.bench.themes.steps import STRAY, UNKNOWN, Example
from crowdvoice.models.themes.meanings.reading import rows_of
from crowdvoice.models.themes.meanings.vectors import LOGITS, POINT, SUBJECT, WIDTH
from crowdvoice.models.training.batching import within_tokens
from crowdvoice.models.training.torch_support import mixed_precision

# Each opinion also has a rival at this cosine, so that a cosine means the same in every domain.
NEUTRAL_COSINE, TEMPERATURE = 0.5, 0.1
SUBJECT_LOSS_WEIGHT, SIDE_LOSS_WEIGHT = 0.4, 1.0
# A step is run in parts of like length, which saves padding.
TOKENS_A_PART = 300
# An opinion says what a name says if their cosine is above this.
SAYING_COSINE, SAYING_LOSS_WEIGHT = 0.6, 2.0
# A name that claims too much is still near its opinions, so only a good one is pushed from any.
LEAST_GOOD_NAME = 0.6


def step_loss(network: Network, step: Sequence[Example]) -> Tensor:
    texts, *answers = zip(*step, strict=True)
    encodings = _encode(network, texts)
    points, subjects, *sides = (encodings.new_tensor(each) for each in answers)
    wanted = torch.column_stack(sides).float()
    side = binary_cross_entropy_with_logits(
        encodings[:, LOGITS][~wanted.isnan()], wanted[~wanted.isnan()]
    )
    return (
        contrastive_loss(encodings[:, POINT], points)
        + SUBJECT_LOSS_WEIGHT * contrastive_loss(encodings[:, SUBJECT], subjects)
        + SIDE_LOSS_WEIGHT * side
    )


def naming_loss(network: Network, group: JudgedNames) -> Tensor:
    """A good name reads well, and is true of as many opinions as any of its rivals."""
    encodings, count = _encode(network, [*group.names, *group.opinions]), len(group.names)
    points, says = normalize(encodings[:, POINT]), encodings.new_tensor(group.says)
    grades = encodings.new_tensor(group.grades)
    merits = grades * says.sum(1) / says.sum(1).max().clamp(min=1)
    logits = (points[:count] @ points[count:].T - SAYING_COSINE) / TEMPERATURE
    is_known = (says * grades[:, None] > 0) | (merits[:, None] >= LEAST_GOOD_NAME)
    saying = binary_cross_entropy_with_logits(logits, says, is_known.float(), reduction="sum")
    naming = binary_cross_entropy_with_logits(encodings[:count, -1], merits)
    return SAYING_LOSS_WEIGHT * saying / is_known.sum().clamp(min=1) + SIDE_LOSS_WEIGHT * naming


def contrastive_loss(vectors: Tensor, groups: Tensor) -> Tensor:
    """Each pair of a group must be nearer than the neutral cosine, and than all of other groups.

    Two strays may make the same point, so they are not compared.
    """
    vectors, groups = normalize(vectors[groups != UNKNOWN].float()), groups[groups != UNKNOWN]
    logits = (vectors @ vectors.T - NEUTRAL_COSINE) / TEMPERATURE
    is_same = groups[:, None] == groups
    rivals = torch.logaddexp(logits.masked_fill(is_same, -1e4).logsumexp(1), logits.new_zeros(1))
    is_pair = (is_same & (groups != STRAY)).fill_diagonal_(False)
    pulls = (torch.logaddexp(logits, rivals[:, None]) - logits)[is_pair]
    return pulls.mean() + rivals.mean() / 2


def _encode(network: Network, texts: Sequence[str]) -> Tensor:
    rows, device = rows_of(texts, network.tokeniser), network.head.weight.device
    encodings = torch.empty(len(rows), WIDTH, device=device)
    for part in within_tokens(list(map(len, rows)), TOKENS_A_PART):
        with mixed_precision(device, on_a_cpu_too=True):
            encodings[part] = network([rows[at] for at in part])
    return encodings
