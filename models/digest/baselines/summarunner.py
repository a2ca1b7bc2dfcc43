"""SummaRuNNer (Nallapati, Zhai and Zhou, 2016): each sentence in turn is judged in or out."""

from functools import cache, partial

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from crowdvoice.models.digest.baselines.recurrent import Encoding, GruEncoder, padded
from crowdvoice.models.digest.baselines.supervised import (
    GRADIENT_LIMIT,
    Example,
    RougeTargets,
    SupervisedPicker,
    SupervisedSettings,
    TrainingSet,
)
from crowdvoice.models.digest.document import Document, Selection, pick_by_score
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import send
from crowdvoice.models.training.trainer import Plan, Trainer


class SummaRunnerSettings(SupervisedSettings):
    """SummaRuNNer."""

    learning_rate: float = Field(0.01, gt=0)
    """The learning rate of the Adam optimiser."""


class SummaRunner(SupervisedPicker):
    Settings = SummaRunnerSettings

    def learn(self, encoder: GruEncoder, data: TrainingSet, context: Context) -> None:
        labels = cache(lambda row: oracle_labels(data.examples[row]))

        def loss_on(rows: list[int]) -> Tensor:
            batch = data.batch(rows)
            wanted, is_real = send(padded(list(map(labels, rows))), data.device), batch.costs > 0
            losses = binary_cross_entropy_with_logits(
                logits(encoder(batch)), wanted, reduction="none"
            )
            return (losses * is_real).sum() / is_real.sum()

        optimiser = torch.optim.Adam(encoder.parameters(), self.settings.learning_rate)
        plan = Plan(
            "SummaRuNNer", self.settings.steps, gradient_limit=GRADIENT_LIMIT, check_every=10
        )
        validation = partial(loss_on, rows) if (rows := data.validation_rows) else None
        Trainer(encoder, optimiser, plan).run(
            context, lambda _: loss_on(data.draw_rows()), validation
        )

    def choose(self, document: Document, encoding: Encoding) -> list[int]:
        return pick_by_score(document, logits(encoding)[0].numpy())


def logits(encoding: Encoding) -> Tensor:
    """Merit less redundancy with the sentences before, each weighted by its probability."""
    digest, found = torch.zeros_like(encoding.sentences[:, 0]), []
    for sentence, merit, repetition in zip(*(x.unbind(dim=1) for x in encoding), strict=True):
        found.append(merit - (repetition * digest.tanh()).sum(dim=1))
        digest = digest + found[-1].sigmoid()[:, None] * sentence
    return torch.stack(found, dim=1)


def oracle_labels(example: Example) -> Array:
    """1 for the sentences of a digest that grows greedily, for as long as its ROUGE does."""
    targets, count = RougeTargets.of([example], torch.device("cpu")), len(example.sentences)
    selection, taken, best = Selection(example.document), torch.zeros(count), 0.0
    while selection.open.any():
        scores = targets.rouge((taken + torch.eye(count))[None])[0].numpy()
        if scores[index := selection.add_best(scores)] <= best:
            break
        taken[index], best = 1, scores[index]
    return taken.numpy()
