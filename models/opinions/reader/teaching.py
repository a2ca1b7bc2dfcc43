"""Teaches the student to give each piece the probabilities that the transformer gives it."""

from collections.abc import Mapping
from math import ceil

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, embedding_bag

from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.reader.student import BUCKET_BITS, HIDDEN, WIDTH, Inputs
from crowdvoice.models.opinions.scores import KINDS, PROBABILITIES
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import one_thread, seeded
from crowdvoice.models.training.trainer import Plan, Trainer

EPOCHS, REVIEWS_A_STEP, RATE, DROPOUT = 4, 128, 0.01, 0.3


class Student(nn.Module):
    """`student_probabilities` runs the same network without torch."""

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(2**BUCKET_BITS, WIDTH))
        self.hidden = nn.Linear(4 * WIDTH + 3, HIDDEN)
        self.output = nn.Linear(HIDDEN, PROBABILITIES)

    def forward(self, inputs: Inputs) -> Tensor:
        grams = inputs.grams
        buckets, edges = (torch.tensor(each).long() for each in (grams.indices, grams.indptr[:-1]))
        values = nn.functional.dropout(torch.tensor(grams.data), DROPOUT)
        own = embedding_bag(buckets, self.table, edges, mode="sum", per_sample_weights=values)
        before, after, spread, means = (torch.tensor(x.toarray()).float() for x in inputs.views)
        seen = own, before @ own, after @ own, spread @ (means @ own), torch.tensor(inputs.shape)
        logits: Tensor = self.output(self.hidden(torch.hstack(seen).float()).relu())
        return logits


def teach(
    pieces: Pieces, probabilities: Array, context: Context, start: Mapping[str, Array] | None = None
) -> dict[str, Array]:
    """The student's weights. The reviews must be in no order, since neighbours share a step."""
    count, edges = len(pieces.fields) // 2, pieces.review_edges
    groups = np.array_split(np.arange(count), ceil(count / REVIEWS_A_STEP))
    lessons = [
        (
            Inputs.of(pieces.of_reviews(each[0], each[-1] + 1)),
            probabilities[edges[each[0]] : edges[each[-1] + 1]],
        )
        for each in groups
    ]

    def loss_at(step: int) -> Tensor:
        inputs, answers = lessons[step % len(lessons)]
        logits, wanted = student(inputs), torch.tensor(answers[:, :PROBABILITIES]).float()
        side = binary_cross_entropy_with_logits(logits[:, KINDS:], wanted[:, KINDS:])
        return cross_entropy(logits[:, :KINDS], wanted[:, :KINDS]) + side

    with seeded(context.seed, torch.device("cpu")), one_thread():
        student = Student()
        if start:
            student.load_state_dict({name: torch.tensor(each) for name, each in start.items()})
        optimiser = torch.optim.Adam(student.parameters(), RATE, fused=True)
        Trainer(student, optimiser, Plan("student", EPOCHS * len(lessons), decays=True)).run(
            context, loss_at
        )
    return {name: each.half().numpy() for name, each in student.state_dict().items()}
