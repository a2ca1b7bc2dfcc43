"""Teaches the transformer which opinions make the same point, and keeps what changed."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from crowdvoice.bench.themes.network import Network
from crowdvoice.bench.themes.own_sets import ASIDES, STRAYS, JudgedNames, LabelledPoint, Product
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.state import Array
from crowdvoice.models.themes.meanings.reading import rows_of
from crowdvoice.models.themes.meanings.vectors import LOGITS, POINT, SUBJECT, WIDTH
from crowdvoice.models.training.batching import within_tokens
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.low_rank import add_changes, changes_between, thaw_upper_layers
from crowdvoice.models.training.torch_support import mixed_precision, resolve_device, seeded
from crowdvoice.models.training.trainer import Plan, Trainer

STEPS, RATE, HEAD_RATE, WARM_UP = 2400, 1e-4, 3e-4, 40
FROZEN_LAYERS, RANK = 4, 64
# A step compares the opinions of one product, as grouping will.
POINTS_A_STEP, WORDINGS_A_POINT, VERDICTS_A_STEP, STRAYS_A_STEP = 24, 3, 10, 4
POINTS_A_SUBJECT = 5
# An aside is too little for a point, and enough for a theme.
ASIDE_CONCRETE = 0.3
STATEMENT_SHARE, SUBJECT_SHARE = 0.5, 0.4
# Each opinion also has a rival at this cosine, so that a cosine means the same in every domain.
NEUTRAL_COSINE, TEMPERATURE = 0.5, 0.1
SUBJECT_LOSS_WEIGHT, SIDE_LOSS_WEIGHT = 0.4, 1.0
# A step is run in parts of like length, which saves padding.
TOKENS_A_PART = 300
UNKNOWN, STRAY = -1, -2
# In the second round, every other step is one of judged names.
NAMING_STEPS, GROUPS_A_STEP = 1400, 2
# An opinion says what a name says if their cosine is above this.
SAYING_COSINE, SAYING_LOSS_WEIGHT = 0.6, 2.0
# A name that claims too much is still near its opinions, so only a good one is pushed from any.
LEAST_GOOD_NAME = 0.6


class Example(NamedTuple):
    """`point` and `subject` are numbers within the step."""

    text: str
    point: int = UNKNOWN
    subject: int = UNKNOWN
    is_concrete: float = np.nan
    is_statement: float = np.nan


def learn(base: Checkpoint, products: Sequence[Product], context: Context) -> dict[str, Array]:
    """The weights that `add_changes` takes."""
    steps = _draw_steps(products, STEPS, np.random.default_rng(context.seed))
    with seeded(context.seed, device := resolve_device(context.request.device)):
        network = Network(base).to(device)
        _start_at_main_axes(network, [each.text for step in steps[:40] for each in step])
        _tune(network, STEPS, lambda at: _loss(network, steps[at]), context)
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
    steps = _draw_steps(products, NAMING_STEPS, draw)
    turns = np.resize(draw.permutation(len(groups)), (NAMING_STEPS, GROUPS_A_STEP))

    def loss_at(at: int) -> Tensor:
        if at % 2:
            return _loss(network, steps[at])
        return torch.stack([_naming_loss(network, groups[x]) for x in turns[at // 2]]).mean()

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


def _draw_steps(
    products: Sequence[Product], count: int, draw: np.random.Generator
) -> list[list[Example]]:
    sizes = np.array([sum(len(point.wordings) for point in each.points) for each in products])
    turns = draw.choice(len(products), count, p=sizes / sizes.sum())
    return [draw_step(products[at], draw) for at in turns]


def draw_step(product: Product, draw: np.random.Generator) -> list[Example]:
    def some(texts: Sequence[str], most: int) -> list[str]:
        return [texts[at] for at in draw.permutation(len(texts))[:most]]

    points = _of_few_subjects(product.points, draw)
    subjects = sorted({each.subject for each in points})
    step = [
        Example(x, subject=at) for at, x in enumerate(subjects) if draw.random() < SUBJECT_SHARE
    ]
    for at, point in enumerate(points):
        subject, texts = subjects.index(point.subject), some(point.wordings, WORDINGS_A_POINT)
        if point.kind == ASIDES:
            step += (Example(x, STRAY, subject, ASIDE_CONCRETE, 0) for x in texts)
        elif point.kind == STRAYS:
            step += (Example(x, STRAY, subject, 1) for x in texts)
        else:
            step += (Example(x, at, subject, 1, product.is_statement.get(x, np.nan)) for x in texts)
            if len(texts) == 1 or draw.random() < STATEMENT_SHARE:
                step.append(Example(point.statement, at, subject, 1, 1))
    verdicts = some(product.verdicts, min(VERDICTS_A_STEP, len(product.verdicts) // 2))
    step += (Example(text, is_concrete=0, is_statement=0) for text in verdicts)
    return step + [Example(x, STRAY, is_concrete=1) for x in some(product.strays, STRAYS_A_STEP)]


def _of_few_subjects(
    points: Sequence[LabelledPoint], draw: np.random.Generator
) -> list[LabelledPoint]:
    """Points on one subject are the hardest to tell apart, so they are drawn together."""
    known = [each for each in points if each.wordings]
    chances = np.sqrt([len(each.wordings) for each in known])
    of_subject: dict[str, list[LabelledPoint]] = defaultdict(list)
    for at in draw.choice(len(known), len(known), False, chances / chances.sum()):
        of_subject[known[at].subject].append(known[at])
    return [x for each in of_subject.values() for x in each[:POINTS_A_SUBJECT]][:POINTS_A_STEP]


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


def _encode(network: Network, texts: Sequence[str]) -> Tensor:
    rows, device = rows_of(texts, network.tokeniser), network.head.weight.device
    encodings = torch.empty(len(rows), WIDTH, device=device)
    for part in within_tokens(list(map(len, rows)), TOKENS_A_PART):
        with mixed_precision(device, on_a_cpu_too=True):
            encodings[part] = network([rows[at] for at in part])
    return encodings


def _naming_loss(network: Network, group: JudgedNames) -> Tensor:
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


def _loss(network: Network, step: Sequence[Example]) -> Tensor:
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
