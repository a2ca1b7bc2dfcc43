"""SummaRuNNer (Nallapati, Zhai and Zhou, 2016): each sentence in turn is judged in or out."""

from functools import cache, partial

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from crowdvoice.models.digest.document import Document, Selection, pick_by_score
from crowdvoice.models.digest.rivals.recurrent import Reader, Reading, padded
from crowdvoice.models.digest.rivals.supervised import (
    GRADIENT_LIMIT,
    Course,
    SupervisedPicker,
    SupervisedSettings,
)
from crowdvoice.models.digest.rivals.targets import Example, Targets
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import send
from crowdvoice.models.training.trainer import Plan, Trainer


class SummaRunnerSettings(SupervisedSettings):
    """SummaRuNNer."""

    learning_rate: float = Field(0.01, gt=0)
    """Of Adam."""


class SummaRunner(SupervisedPicker):
    Settings = SummaRunnerSettings

    def learn(self, reader: Reader, course: Course, context: Context) -> None:
        labels = cache(lambda row: oracle_labels(course.examples[row]))

        def loss_on(rows: list[int]) -> Tensor:
            pages = course.pages(rows)
            wanted, is_real = send(padded(list(map(labels, rows))), course.device), pages.costs > 0
            losses = binary_cross_entropy_with_logits(
                logits(reader(pages)), wanted, reduction="none"
            )
            return (losses * is_real).sum() / is_real.sum()

        optimiser = torch.optim.Adam(reader.parameters(), self.settings.learning_rate)
        plan = Plan(
            "SummaRuNNer", self.settings.steps, gradient_limit=GRADIENT_LIMIT, check_every=10
        )
        validation = partial(loss_on, rows) if (rows := course.validation_rows) else None
        Trainer(reader, optimiser, plan).run(
            context, lambda _: loss_on(course.draw_rows()), validation
        )

    def choose(self, document: Document, reading: Reading) -> list[int]:
        return pick_by_score(document, logits(reading)[0].numpy())


def logits(reading: Reading) -> Tensor:
    """Merit less redundancy with the sentences before, each weighted by its probability."""
    digest, found = torch.zeros_like(reading.sentences[:, 0]), []
    for sentence, merit, repetition in zip(*(x.unbind(dim=1) for x in reading), strict=True):
        found.append(merit - (repetition * digest.tanh()).sum(dim=1))
        digest = digest + found[-1].sigmoid()[:, None] * sentence
    return torch.stack(found, dim=1)


def oracle_labels(example: Example) -> Array:
    """1 for the sentences of a digest that grows greedily, for as long as its ROUGE does."""
    targets, count = Targets.of([example], torch.device("cpu")), len(example.sentences)
    selection, taken, best = Selection(example.document), torch.zeros(count), 0.0
    while selection.open.any():
        scores = targets.rouge((taken + torch.eye(count))[None])[0].numpy()
        if scores[index := selection.add_best(scores)] <= best:
            break
        taken[index], best = 1, scores[index]
    return taken.numpy()
