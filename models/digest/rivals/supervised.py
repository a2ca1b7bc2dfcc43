"""The base of the two rivals that learn from references."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import pandas as pd
import torch
from pydantic import Field

from crowdvoice.config.section import Section
from crowdvoice.models.digest.document import Document
from crowdvoice.models.digest.options import DigestSettings
from crowdvoice.models.digest.references import SUMMARIES, texts_by_item, withhold
from crowdvoice.models.digest.rivals.recurrent import Pages, Reader, Reading
from crowdvoice.models.digest.rivals.targets import Example
from crowdvoice.models.digest.space import SentenceSpace, VectorPicker
from crowdvoice.models.digest.training_documents import training_documents
from crowdvoice.models.interface import Method, UnsuitableError
from crowdvoice.models.nlp.rouge import Tokeniser
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.torch_support import (
    export_weights,
    import_weights,
    one_thread,
    reproducible,
)

DOCUMENTS_A_STEP = 8
# One document in this many, up to a limit, only decides when to stop.
VALIDATE_EVERY, MOST_VALIDATED = 6, 32
GRADIENT_LIMIT = 1.0


class SupervisedSettings(Section):
    """A recurrent network that learns from references."""

    steps: int = Field(300, ge=1)
    """The most steps of Adam, on 8 documents each."""
    learning_rate: float = Field(0.003, gt=0)
    """Of Adam."""


@dataclass(frozen=True)
class Course:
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

    def pages(self, rows: Sequence[int]) -> Pages:
        return Pages.of([self.examples[row].document for row in rows], self.space, self.device)


class SupervisedPicker(VectorPicker):
    Settings = SupervisedSettings

    @abstractmethod
    def learn(self, reader: Reader, course: Course, context: Context) -> None: ...

    @abstractmethod
    def choose(self, document: Document, reading: Reading) -> list[int]: ...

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
            reader = Reader(self.space.dimensions).to(device)
            self.learn(reader, Course(examples, self.space, device), context)
        self.reader = reader.cpu().eval()

    def pick(self, document: Document) -> list[int]:
        # One document at a time: in a batch, its neighbours would change the rounding.
        with one_thread(), torch.no_grad():
            pages = Pages.of([document], self.space, torch.device("cpu"))
            return self.choose(document, self.reader(pages))

    def state(self) -> State:
        return super().state() | State(export_weights(self.reader, "reader."))

    def restore(self, state: State) -> None:
        super().restore(state)
        self.reader = Reader(self.space.dimensions).eval()
        import_weights(self.reader, state.arrays, "reader.")


def make_examples(reviews: pd.DataFrame, request: Request) -> list[Example]:
    """From the summaries that the request brings. With none, withheld reviews stand in."""
    if SUMMARIES in request.upstream:
        references = texts_by_item(request.upstream[SUMMARIES])
    else:
        reviews, references = withhold(reviews)
    documents, tokeniser = (
        training_documents(reviews, cast(DigestSettings, request.options)),
        Tokeniser(),
    )
    examples = [
        Example.of(x, references[x.item], tokeniser) for x in documents if x.item in references
    ]
    if not examples:
        raise UnsuitableError("No item has both reviews and a summary to learn from.")
    return examples
