"""The base of the two rivals that learn from references, with a ROUGE quick enough to train on."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from torch import Tensor

from crowdvoice.config.section import Section
from crowdvoice.models.digest.baselines.recurrent import Batch, Encoding, GruEncoder, padded
from crowdvoice.models.digest.document import Document
from crowdvoice.models.digest.references import SUMMARIES, texts_by_item, withhold
from crowdvoice.models.digest.sentence_vectors import SentenceSpace, VectorPicker
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.digest.training_documents import training_documents
from crowdvoice.models.interface import Method, UnsuitableError
from crowdvoice.models.nlp.rouge import tokenise
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.torch_support import (
    export_weights,
    import_weights,
    one_thread,
    reproducible,
    send,
)

DOCUMENTS_A_STEP = 8
# One document in this many, up to a limit, only decides when to stop.
VALIDATE_EVERY, MOST_VALIDATED = 6, 32
GRADIENT_LIMIT = 1.0


class Example(NamedTuple):
    """The arrays count grams by text, length of gram and gram.

    Gram 0 stands for all that only one side has, and so never matches.
    """

    document: Document
    sentences: Array
    references: Array

    @classmethod
    def of(cls, document: Document, references: list[str]) -> "Example":
        words = [tokenise(x) for x in (*(q.text for q in document.quotes), *references)]
        count = len(document.rows)
        by_length = _count(words, count), _count([list(pairwise(x)) for x in words], count)
        counts = padded(by_length).numpy().swapaxes(0, 1)
        return cls(document, counts[:count], counts[count:])


class RougeTargets(NamedTuple):
    sentences: Tensor  # [document, sentence, length, gram]
    references: Tensor  # [document, reference, length, gram]
    reference_count: Tensor  # [document]

    @classmethod
    def of(cls, examples: Sequence[Example], device: torch.device) -> "RougeTargets":
        tensors = (
            padded([each.sentences for each in examples]),
            padded([each.references for each in examples]),
            torch.tensor([len(each.references) for each in examples]),
        )
        return cls(*(send(tensor, device) for tensor in tensors))

    def rouge(self, taken: Tensor) -> Tensor:
        """The mean of ROUGE-1 and -2 F1, from 0 to 1. `taken` is [document, draft, sentence]."""
        said = torch.einsum("bds,bslg->bdlg", taken, self.sentences).float()[:, :, None]
        wanted = self.references[:, None]
        matches = torch.minimum(said, wanted)[..., 1:].sum(dim=4)
        scores = 2 * matches / (said.sum(dim=4) + wanted.sum(dim=4)).clamp(min=1)
        return scores.mean(dim=3).sum(dim=2) / self.reference_count[:, None]


def _count(texts: Sequence[Sequence[Hashable]], sentence_count: int) -> Array:
    wanted = set(chain.from_iterable(texts[sentence_count:]))
    shared = dict.fromkeys(gram for own in texts[:sentence_count] for gram in own if gram in wanted)
    columns = {gram: column for column, gram in enumerate(shared, 1)}
    counts = np.zeros((len(texts), len(columns) + 1), np.float32)
    for row, own in zip(counts, texts, strict=True):
        np.add.at(row, [columns.get(gram, 0) for gram in own], 1)
    return counts


class SupervisedSettings(Section):
    """A recurrent network that learns from references."""

    steps: int = Field(300, ge=1)
    """The most optimiser steps, each on 8 documents."""
    learning_rate: float = Field(0.003, gt=0)
    """The learning rate of the Adam optimiser."""


@dataclass(frozen=True)
class TrainingSet:
    """What there is to learn from. Rows are places in `examples`."""

    examples: list[Example]
    space: SentenceSpace
    device: torch.device

    @property
    def validation_rows(self) -> list[int]:
        return list(range(VALIDATE_EVERY - 1, len(self.examples), VALIDATE_EVERY))[:MOST_VALIDATED]

    def draw_rows(self) -> list[int]:
        """Of distinct training documents."""
        held_out, order = set(self.validation_rows), torch.randperm(len(self.examples)).tolist()
        return [row for row in order if row not in held_out][:DOCUMENTS_A_STEP]

    def batch(self, rows: Sequence[int]) -> Batch:
        return Batch.of([self.examples[row].document for row in rows], self.space, self.device)


class SupervisedPicker(VectorPicker):
    Settings = SupervisedSettings

    @abstractmethod
    def learn(self, encoder: GruEncoder, data: TrainingSet, context: Context) -> None: ...

    @abstractmethod
    def choose(self, document: Document, encoding: Encoding) -> list[int]: ...

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        super().fit(labelled, unlabelled, context, previous)
        examples = make_examples(pd.concat([labelled, unlabelled]), context.request)
        with reproducible(context) as device:
            encoder = GruEncoder(self.space.dimensions).to(device)
            self.learn(encoder, TrainingSet(examples, self.space, device), context)
        self.encoder = encoder.cpu().eval()

    def pick(self, document: Document) -> list[int]:
        # One document at a time: in a batch, its neighbours would change the rounding.
        with one_thread(), torch.no_grad():
            batch = Batch.of([document], self.space, torch.device("cpu"))
            return self.choose(document, self.encoder(batch))

    def state(self) -> State:
        return super().state() | State(export_weights(self.encoder, "reader."))

    def restore(self, state: State) -> None:
        super().restore(state)
        self.encoder = GruEncoder(self.space.dimensions).eval()
        import_weights(self.encoder, state.arrays, "reader.")


def make_examples(reviews: pd.DataFrame, request: Request) -> list[Example]:
    """From the summaries that the request brings. With none, withheld reviews stand in."""
    if SUMMARIES in request.upstream:
        references = texts_by_item(request.upstream[SUMMARIES])
    else:
        reviews, references = withhold(reviews)
    documents = training_documents(reviews, cast(DigestSettings, request.options))
    examples = [Example.of(x, references[x.item]) for x in documents if x.item in references]
    if not examples:
        raise UnsuitableError("No item has both reviews and a summary to learn from.")
    return examples
