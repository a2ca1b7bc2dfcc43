"""A network with its vocabulary: how it is trained, asked for headlines, and saved."""

from copy import deepcopy
from dataclasses import asdict, dataclass
from typing import NamedTuple

import pandas as pd
import torch
from torch import Tensor

from crowdvoice.models.headline.paper.beam_search import search
from crowdvoice.models.headline.paper.network import Network
from crowdvoice.models.headline.paper.settings import Architecture, PaperSettings
from crowdvoice.models.headline.paper.vocabulary import (
    DIMENSIONS,
    NO_LABEL,
    Batch,
    Example,
    Vocabulary,
    review_tokens,
    title_tokens,
)
from crowdvoice.models.headline.titles import spare_for_validation
from crowdvoice.models.state import State
from crowdvoice.models.training.batching import TrainingBatches, within_tokens
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import (
    export_weights,
    import_weights,
    one_thread,
    reproducible,
    resolve_device,
)
from crowdvoice.models.training.trainer import Plan, Trainer, mean_loss

BATCH = 64
TOKENS_AT_ONCE = {"cpu": 8192, "cuda": 32768}
GRADIENT_LIMIT = 2.0
# Validation comes once an epoch, within these numbers of steps.
MIN_BETWEEN_CHECKS, MAX_BETWEEN_CHECKS = 10, 150


class Decoded(NamedTuple):
    """One review's headlines as words, best first."""

    headlines: list[list[str]]
    is_positive: bool


@dataclass(frozen=True)
class Summariser:
    words: Vocabulary
    network: Network

    @classmethod
    def train(
        cls,
        titled: pd.DataFrame,
        architecture: Architecture,
        settings: PaperSettings,
        share: float,
        context: Context,
    ) -> "Summariser":
        """`share` is this network's part of the steps that are left."""
        sides = [_tokenised(rows) for rows in spare_for_validation(titled)]
        words = Vocabulary.of((row[0] for row in sides[0]), (row[1] for row in sides[0]))
        training, validation = ([words.example(*row) for row in rows] for rows in sides)
        vectors = torch.from_numpy(context.vectors().main_axes(words.known, DIMENSIONS))
        with reproducible(context) as device:
            network = Network(len(words.known), words.written, architecture, settings)
            network.embed.weight.data = vectors.where(vectors != 0, network.embed.weight.data)
            learn(network.to(device), training, validation, share, context)
        return cls(words, network.cpu().eval())

    def write(self, reviews: pd.DataFrame, device: str) -> list[Decoded]:
        chosen = resolve_device(device)
        # In double precision, a review's batch-mates cannot tip a choice between two words.
        network = deepcopy(self.network).to(chosen, torch.float64)
        tokens = [review_tokens(sentences) for sentences in reviews["sentences"]]
        written: dict[int, Decoded] = {}
        with torch.inference_mode(), one_thread():
            for rows in within_tokens(list(map(len, tokens)), TOKENS_AT_ONCE[chosen.type]):
                found = self._write_batch(network, [tokens[at] for at in rows])
                written.update(zip(rows, found, strict=True))
        return [written[at] for at in range(len(tokens))]

    def state(self) -> State:
        return State(export_weights(self.network, ""), asdict(self.words))

    @classmethod
    def from_state(
        cls, state: State, architecture: Architecture, settings: PaperSettings
    ) -> "Summariser":
        words = Vocabulary(**state.values)
        network = Network(len(words.known), words.written, architecture, settings)
        import_weights(network, state.arrays, "")
        return cls(words, network.eval())

    def _write_batch(self, network: Network, reviews: list[list[str]]) -> list[Decoded]:
        examples = [self.words.example(review) for review in reviews]
        batch = Batch.of(examples, network.embed.weight.device)
        memory = network.encode(batch.read)
        if network.architecture == "sentiment":
            return [Decoded([], odds >= 0) for odds in network.feeling(memory, None).tolist()]
        beams = search(network, memory, batch, network.settings.beams)
        all_odds = network.feeling(memory, beams.mean_attention[:, 0]).tolist()
        return [
            Decoded([self.words.spell(numbers, review) for numbers in found], odds >= 0)
            for review, found, odds in zip(reviews, beams.words.tolist(), all_odds, strict=True)
        ]


def _tokenised(titled: pd.DataFrame) -> list[tuple[list[str], list[str], int]]:
    reviews, titles = map(review_tokens, titled["sentences"]), map(title_tokens, titled["title"])
    return list(zip(reviews, titles, titled["label"].fillna(NO_LABEL).tolist(), strict=True))


def learn(
    network: Network,
    training: list[Example],
    validation: list[Example],
    share: float,
    context: Context,
) -> None:
    """With the paper's pretraining, if the settings ask for it."""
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

    def run_loop(label: str, steps: int, share: float, decays: bool) -> None:
        optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
        plan = Plan(label, steps, share, GRADIENT_LIMIT, decays, between)
        Trainer(network, optimiser, plan).run(context, loss_at, validation_loss)

    if alone := round(settings.pretrain * settings.steps):
        network.shares = False
        run_loop("pretraining", alone, share * settings.pretrain, decays=False)
        network.shares = True
    run_loop(f"{network.architecture} network", settings.steps - alone, share, decays=True)
