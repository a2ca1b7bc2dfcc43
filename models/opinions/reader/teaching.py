"""Teaches the student to give each piece the probabilities that the transformer gives it."""

from collections.abc import Mapping
from math import ceil

import numpy as np
import torch
from scipy.special import xlogy
from torch import Tensor, nn
from torch.nn import functional

from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.reader.student import (
    BUCKET_BITS,
    FILTERS,
    HIDDEN,
    PIECE_WIDTH,
    VOCABULARY,
    WORD_WIDTH,
    Inputs,
    student_probabilities,
    unpack_student,
)
from crowdvoice.models.opinions.scores import KINDS, PROBABILITIES
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.student_weights import packed
from crowdvoice.models.training.torch_support import (
    export_weights,
    import_weights,
    one_thread,
    seeded,
)
from crowdvoice.models.training.trainer import Plan, Trainer

EPOCHS, REVIEWS_A_STEP, DROPOUT = 3, 256, 0.4
# A student that knows much already would forget it at a higher rate.
FURTHER_RATE = 0.0015
HELD_OUT, KEPT_SHARES = 0.1, (1, 0.75, 0.5, 0.25, 0)


class Student(nn.Module):
    """`student_probabilities` runs the same network without torch."""

    def __init__(self, vocabulary: Array) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.table = nn.Parameter(torch.zeros(2**BUCKET_BITS + len(vocabulary), WORD_WIDTH))
        self.filter = nn.Linear(3 * WORD_WIDTH, FILTERS)
        self.piece = nn.Linear(WORD_WIDTH + FILTERS, PIECE_WIDTH)
        self.hidden = nn.Linear(4 * PIECE_WIDTH + 3, HIDDEN)
        self.output = nn.Linear(HIDDEN, PROBABILITIES)

    @classmethod
    def of(cls, stored: Mapping[str, Array]) -> "Student":
        weights, vocabulary = unpack_student(stored)
        student = cls(vocabulary)
        import_weights(student, weights, "")
        return student

    def stored(self) -> dict[str, Array]:
        return packed(export_weights(self, "")) | {VOCABULARY: self.vocabulary}

    def word_vectors(self, inputs: Inputs) -> Tensor:
        rows = torch.tensor(np.c_[inputs.own.T[inputs.word], inputs.pairs.T])
        kept = functional.dropout(torch.ones(rows.shape), DROPOUT, self.training)
        return functional.embedding_bag(rows, self.table, mode="sum", per_sample_weights=kept)

    def forward(self, inputs: Inputs) -> Tensor:
        vectors, shape = self.word_vectors(inputs), torch.tensor(inputs.shape)
        piece, review = torch.tensor(inputs.piece).long(), torch.tensor(inputs.review)
        words = torch.hstack([vectors, self.filter(_between_neighbours(vectors, piece)).relu()])
        pieces = self.piece(_pooled(words, piece, len(review), -0.5)).relu()
        means = _pooled(pieces, review, len(review), -1)[review]
        seen = torch.hstack([_between_neighbours(pieces, review), means, shape])
        logits: Tensor = self.output(self.hidden(seen).relu())
        return logits


def teach_further(
    stored: Mapping[str, Array], pieces: Pieces, probabilities: Array, context: Context
) -> dict[str, Array]:
    """Of what the lessons change, it keeps the share that does best on others, which it holds out.

    In a language that the student knows well, they add as much noise as knowledge.
    """
    student, count = Student.of(stored), len(pieces.fields) // 2
    before, _ = unpack_student(stored)
    taught = count - int(HELD_OUT * count)
    edge = pieces.review_edges[taught]
    optimiser = torch.optim.Adam(student.parameters(), FURTHER_RATE, fused=True)
    teach(student, optimiser, pieces.of_reviews(0, taught), probabilities[:edge], context)
    after, held_out = export_weights(student, ""), pieces.of_reviews(taught, count)

    def blend(share: float) -> dict[str, Array]:
        return {name: own + share * (after[name] - own) for name, own in before.items()}

    def loss_with(share: float) -> float:
        said = student_probabilities(blend(share), student.vocabulary, held_out)
        return float(-xlogy(probabilities[edge:, :KINDS], said[:, :KINDS]).sum())

    share = min(KEPT_SHARES, key=loss_with) if len(held_out) else 1
    return packed(blend(share)) | {VOCABULARY: student.vocabulary}


def teach(
    student: Student,
    optimiser: torch.optim.Optimizer,
    pieces: Pieces,
    probabilities: Array,
    context: Context,
) -> None:
    """The reviews must be in no order, since neighbours share a step."""
    count, edges = len(pieces.fields) // 2, pieces.review_edges
    groups = np.array_split(np.arange(count), ceil(count / REVIEWS_A_STEP))
    lessons = [
        (
            Inputs.of(pieces.of_reviews(each[0], each[-1] + 1), student.vocabulary),
            probabilities[edges[each[0]] : edges[each[-1] + 1]],
        )
        for each in groups
    ]

    def loss_at(step: int) -> Tensor:
        inputs, answers = lessons[step % len(lessons)]
        logits, wanted = student(inputs), torch.tensor(answers[:, :PROBABILITIES]).float()
        side = functional.binary_cross_entropy_with_logits(logits[:, KINDS:], wanted[:, KINDS:])
        return functional.cross_entropy(logits[:, :KINDS], wanted[:, :KINDS]) + side

    with seeded(context.seed, torch.device("cpu")), one_thread():
        plan = Plan("student", EPOCHS * len(lessons), decays=True)
        Trainer(student, optimiser, plan).run(context, loss_at)


def _between_neighbours(rows: Tensor, owner: Tensor) -> Tensor:
    follows, nothing = (owner[1:] == owner[:-1])[:, None], torch.zeros_like(rows[:1])
    before, after = (nothing, rows[:-1] * follows), (rows[1:] * follows, nothing)
    return torch.hstack([torch.vstack(before), rows, torch.vstack(after)])


def _pooled(rows: Tensor, owner: Tensor, count: int, power: float) -> Tensor:
    sizes = torch.bincount(owner, minlength=count).clamp(min=1)[:, None]
    sums: Tensor = (
        torch.zeros(count, rows.shape[1]).index_add(0, owner, rows) * sizes.float() ** power
    )
    return sums
