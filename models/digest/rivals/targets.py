"""ROUGE of any of a document's sentences against its references, quick enough to train on."""

from collections.abc import Hashable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from crowdvoice.models.digest.document import Document
from crowdvoice.models.digest.rivals.recurrent import padded
from crowdvoice.models.nlp.rouge import Tokeniser
from crowdvoice.models.state import Array
from crowdvoice.models.training.torch_support import send


class Example(NamedTuple):
    """The arrays count grams by text, length of gram and gram.

    Gram 0 stands for all that only one side has, and so never matches.
    """

    document: Document
    sentences: Array
    references: Array

    @classmethod
    def of(cls, document: Document, references: list[str], tokeniser: Tokeniser) -> "Example":
        words = [tokeniser.tokenize(x) for x in (*(q.text for q in document.quotes), *references)]
        count = len(document.rows)
        by_length = _count(words, count), _count([list(pairwise(x)) for x in words], count)
        counts = padded(by_length).numpy().swapaxes(0, 1)
        return cls(document, counts[:count], counts[count:])


class Targets(NamedTuple):
    sentences: Tensor  # [document, sentence, length, gram]
    references: Tensor  # [document, reference, length, gram]
    reference_count: Tensor  # [document]

    @classmethod
    def of(cls, examples: Sequence[Example], device: torch.device) -> "Targets":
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
