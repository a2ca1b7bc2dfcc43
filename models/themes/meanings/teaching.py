"""Teaches the student to give each opinion the encoding that the transformer gives it."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from crowdvoice.models.state import Array
from crowdvoice.models.themes.meanings.student import (
    BUCKET_BITS,
    HIDDEN,
    TABLE_WIDTH,
    grams_of,
)
from crowdvoice.models.themes.meanings.vectors import LOGITS, POINT, SUBJECT, WIDTH
from crowdvoice.models.training.batching import TrainingBatches
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.student_weights import packed, unpacked
from crowdvoice.models.training.torch_support import (
    export_weights,
    import_weights,
    one_thread,
    seeded,
)
from crowdvoice.models.training.trainer import Plan, Trainer

EPOCHS, TEXTS_A_STEP, RATE, DROPOUT = 12, 512, 0.005, 0.15
SUBJECT_LOSS_WEIGHT, SIDE_LOSS_WEIGHT = 0.4, 0.5
# "Perfect" is one text among hundreds like "a perfect fit", though far more reviews say it alone.
# So a text of so few grams is taught so many times as often.
FEW_GRAMS, REPEATS = 6, 8


class Student(nn.Module):
    """`student_encodings` runs the same network without torch."""

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(2**BUCKET_BITS, TABLE_WIDTH))
        self.hidden = nn.Linear(TABLE_WIDTH, HIDDEN)
        self.output = nn.Linear(HIDDEN, WIDTH)

    def forward(self, grams: sparse.csr_array) -> Tensor:
        buckets, edges = (torch.tensor(each).long() for each in (grams.indices, grams.indptr[:-1]))
        values = functional.dropout(torch.tensor(grams.data), DROPOUT)
        sums = functional.embedding_bag(
            buckets, self.table, edges, mode="sum", per_sample_weights=values
        )
        encodings: Tensor = self.output(self.hidden(sums).relu())
        return encodings


def teach(
    texts: Sequence[str], wanted: Array, context: Context, start: Mapping[str, Array] | None = None
) -> dict[str, Array]:
    """The student's weights."""
    grams, answers = grams_of(texts), torch.tensor(wanted).float()
    lessons = np.arange(len(texts)).repeat(np.where(np.diff(grams.indptr) <= FEW_GRAMS, REPEATS, 1))
    batches = TrainingBatches([0] * len(lessons), TEXTS_A_STEP, context.seed)

    def loss_at(step: int) -> Tensor:
        rows = lessons[batches[step]]
        given, right = student(grams[rows]), answers[rows]
        point, subject = (
            1 - functional.cosine_similarity(given[:, part], right[:, part]).mean()
            for part in (POINT, SUBJECT)
        )
        side = functional.binary_cross_entropy_with_logits(
            given[:, LOGITS], right[:, LOGITS].sigmoid()
        )
        return point + SUBJECT_LOSS_WEIGHT * subject + SIDE_LOSS_WEIGHT * side

    with seeded(context.seed, torch.device("cpu")), one_thread():
        student = Student()
        if start:
            import_weights(student, unpacked(start), "")
        optimiser = torch.optim.Adam(student.parameters(), RATE, fused=True)
        plan = Plan("student", EPOCHS * batches.an_epoch, decays=True)
        Trainer(student, optimiser, plan).run(context, loss_at)
    return packed(export_weights(student, ""))
