"""The network of SummaRuNNer and DQN-RNN: GRUs over words and over sentences, and their scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from crowdvoice.models.digest.document import Document
from crowdvoice.models.digest.sentence_vectors import SentenceSpace
from crowdvoice.models.state import Array
from crowdvoice.models.training.bidirectional import Bidirectional
from crowdvoice.models.training.torch_support import send

HIDDEN = 32
DROPOUT = 0.3
MOST_WORDS = 16
POSITIONS, SEGMENTS = 10, 4


class Batch(NamedTuple):
    """A batch of documents, padded to one number of sentences. Padding costs nothing."""

    words: Tensor  # [sentence of any document, word, dimension]
    lengths: Tensor  # [sentence of any document]
    rows: Tensor  # [document, sentence]: its place in those two
    places: Tensor  # [document, sentence, its position and its segment in its review]
    costs: Tensor  # [document, sentence]: as shares of the digest's room

    @classmethod
    def of(
        cls, documents: Sequence[Document], space: SentenceSpace, device: torch.device
    ) -> "Batch":
        terms = [quote.terms[:MOST_WORDS] for each in documents for quote in each.quotes]
        lengths = np.array([max(len(each), 1) for each in terms])
        words = np.zeros((len(terms), lengths.max(), space.dimensions), np.float32)
        for row, own in enumerate(terms):
            for place, term in enumerate(own):
                words[row, place] = space.vector(term)
        ends = np.cumsum([len(each.rows) for each in documents])
        tensors = (
            torch.from_numpy(words),
            torch.from_numpy(lengths),
            padded(np.split(np.arange(len(terms)), ends[:-1])),
            padded([_places(each) for each in documents]),
            padded([each.costs / each.room for each in documents]).float(),
        )
        return cls(*(send(tensor, device) for tensor in tensors))


class Encoding(NamedTuple):
    """What the network makes of some documents, before any sentence is picked."""

    sentences: Tensor  # [document, sentence, feature]
    merit: Tensor  # [document, sentence]: content + salience + position
    repetition: Tensor  # [document, sentence, feature]

    def scores(self, taken: Tensor) -> Tensor:
        """Merit less redundancy, for each draft. Both are [document, draft, sentence]."""
        digest = (taken @ self.sentences).tanh()
        return self.merit[:, None] - (digest @ self.repetition.mT).float()


class GruEncoder(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(DROPOUT)
        self.words = Bidirectional(nn.GRU, dimensions, HIDDEN)
        self.sentences = Bidirectional(nn.GRU, 2 * HIDDEN, HIDDEN)
        self.sentence = nn.Linear(2 * HIDDEN, HIDDEN)
        self.document = nn.Linear(2 * HIDDEN, HIDDEN)
        self.content = nn.Linear(HIDDEN, 1)
        self.salience = nn.Linear(HIDDEN, HIDDEN, bias=False)
        self.redundancy = nn.Linear(HIDDEN, HIDDEN, bias=False)
        self.position = nn.Parameter(torch.zeros(POSITIONS))
        self.segment = nn.Parameter(torch.zeros(SEGMENTS))

    def forward(self, batch: Batch) -> Encoding:
        # A word's unit vector is scaled to entries of about 1, which a GRU's first weights suit.
        words = self.dropout(batch.words * batch.words.shape[2] ** 0.5)
        alone = _states(self.words, words, batch.lengths)[1][batch.rows]
        in_context, whole = _states(self.sentences, alone, (batch.costs > 0).sum(dim=1))
        sentences, document = self.sentence(in_context).tanh(), self.document(whole).tanh()
        worth = self.content(sentences) + self.salience(sentences) @ document[..., None]
        place = self.position[batch.places[..., 0]] + self.segment[batch.places[..., 1]]
        return Encoding(sentences, worth[..., 0].float() + place, self.redundancy(sentences))


def padded(arrays: Sequence[Array]) -> Tensor:
    """Stacked, with zeros at the end of each axis."""
    shape = np.max([each.shape for each in arrays], axis=0)
    stacked = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, each in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, each.shape))] = each
    return torch.from_numpy(stacked)


def _states(layer: Bidirectional, rows: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Those at each place, and their mean."""
    is_real = torch.arange(rows.shape[1], device=rows.device) < lengths[:, None]
    states = layer(rows, lengths)[0] * is_real[..., None]
    return states, states.sum(dim=1) / lengths[:, None]


def _places(document: Document) -> Array:
    sentences = document.sentences
    review, position = sentences.review[document.rows], sentences.position[document.rows]
    last = position[np.searchsorted(review, review, side="right") - 1]
    return np.column_stack([position.clip(max=POSITIONS - 1), SEGMENTS * position // (last + 1)])
