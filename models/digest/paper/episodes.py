"""The agent's environment: what it sees of a half-made digest, and what a pick earns.

An episode is its document and the picks so far, as a row of indexes padded with NO_PICK. All else
is computed from those two, so replay stores nothing more.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from crowdvoice.models.digest.document import Document
from crowdvoice.models.digest.paper.senticnet import Lexicon
from crowdvoice.models.digest.paper.settings import TpCciSettings
from crowdvoice.models.digest.sentence_vectors import SentenceSpace
from crowdvoice.models.training.torch_support import compacts, send

NO_PICK = -1
HISTORY = 5
FEATURES = 6
# About the summed intensity of a long sentence: it brings that reward to the size of a cosine.
INTENSITY_SCALE = 10.0


class Environment(NamedTuple):
    """A batch of documents, padded to one number of sentences. Padding costs nothing.

    Attributes:
        most_picks: on a GPU, how long each episode can last. It stays on the host.
    """

    sentences: Tensor  # [document, sentence, dimension]
    source: Tensor  # [document, dimension]
    costs: Tensor  # [document, sentence]
    intensity: Tensor  # [document, sentence]
    room: Tensor  # [document]
    may_overrun: Tensor  # [document]
    most_picks: Tensor | None = None  # [document]

    @classmethod
    def of(
        cls, documents: Sequence[Document], space: SentenceSpace, lexicon: Lexicon
    ) -> "Environment":
        encoded = [space.encode(document) for document in documents]
        intensities = [
            [sum(lexicon.intensities(quote.terms)) / INTENSITY_SCALE for quote in document.quotes]
            for document in documents
        ]
        return cls(
            _padded([each.sentences for each in encoded]),
            _padded([each.source for each in encoded]),
            _padded([document.costs for document in documents]),
            _padded(intensities),
            torch.tensor([float(document.room) for document in documents]),
            torch.tensor([document.may_overrun for document in documents]),
        )

    def take(self, rows: Tensor) -> "Environment":
        """`rows` is on the host."""
        most_picks = None if self.most_picks is None else self.most_picks[rows]
        device = self.room.device
        width = int((self.costs[rows] > 0).sum(dim=1).max()) if compacts(device) else None
        rows = send(rows, device)
        return Environment(
            self.sentences[rows, :width],
            self.source[rows],
            self.costs[rows, :width],
            self.intensity[rows, :width],
            self.room[rows],
            self.may_overrun[rows],
            most_picks,
        )

    def to(self, device: torch.device) -> "Environment":
        if compacts(device):
            return self
        # The longest episode takes the cheapest sentences first.
        costs = self.costs.where(self.costs > 0, torch.inf).sort(dim=1).values
        left = self.room[:, None] - pad(costs[:, :-1], (1, 0)).cumsum(dim=1)
        fits = torch.where(self.may_overrun[:, None], left > 0, costs <= left) & costs.isfinite()
        tensors = (send(tensor, device) for tensor in self[:-1])
        return Environment(*tensors)._replace(most_picks=fits.sum(dim=1))

    def goes_on(self, picks: Tensor, seen: "Observation") -> bool:
        """Whether to play another turn. On a GPU, the last turns may find every episode ended."""
        if self.most_picks is None:
            return bool(seen.open.any())
        return picks.shape[1] < int(self.most_picks.max())

    def no_picks(self) -> Tensor:
        return torch.full((len(self.room), 0), NO_PICK, device=self.room.device)


class Observation(NamedTuple):
    state: Tensor  # [document, source and mean digest vector]
    history: Tensor  # [document, HISTORY, state and action]
    sentences: Tensor  # [document, sentence, dimension]
    features: Tensor  # [document, sentence, FEATURES]
    open: Tensor  # [document, sentence]: may still be picked
    relevance: Tensor  # [document, sentence]: cosine to the source
    overlap: Tensor  # [document, sentence]: summed cosines to the digest
    usual_relevance: Tensor  # [document, 1]: the mean of its sentences'

    def content_gain(self, settings: TpCciSettings) -> Tensor:
        """What each sentence would add to: sum of cos(sentence, source) - sum of pairwise cos.

        That sum grows with every sentence. Unless a pick has a price, the best digest under it is
        a heap of the shortest ones.
        """
        price = settings.pick_price * self.usual_relevance
        return self.relevance - settings.redundancy_weight * self.overlap - price


def observe(env: Environment, picks: Tensor) -> Observation:
    rows = torch.arange(len(picks), device=picks.device)[:, None]
    made = picks != NO_PICK
    count = made.sum(dim=1, keepdim=True)
    actions = env.sentences[rows, picks] * made[..., None]
    total = actions.sum(dim=1)

    turn = torch.arange(picks.shape[1], device=picks.device)[:, None]
    digest_before = (actions.cumsum(dim=1) - actions) / turn.clamp(min=1)
    pairs = torch.cat([env.source[:, None].expand_as(actions), digest_before, actions], dim=2)
    last = count + torch.arange(HISTORY, device=picks.device)
    history = pad(pairs, (0, 0, HISTORY, 0))[rows, last]

    room = env.room[:, None]
    left = room - (env.costs[rows, picks] * made).sum(dim=1, keepdim=True)
    fits = torch.where(env.may_overrun[:, None], left > 0, env.costs <= left)
    indexes = torch.arange(env.costs.shape[1], device=picks.device)
    picked = (picks[..., None] == indexes).any(dim=1)
    is_real = env.costs > 0

    relevance = (env.sentences @ env.source[..., None])[..., 0]
    overlap = (env.sentences @ total[..., None])[..., 0]
    features = (
        relevance,
        overlap,
        env.intensity,
        env.costs / room,
        (left / room).expand_as(relevance),
        (left - env.costs).clamp(min=0) / room,
    )
    return Observation(
        state=torch.cat([env.source, total / count.clamp(min=1)], dim=1),
        history=history,
        sentences=env.sentences,
        features=torch.stack(features, dim=2),
        open=fits & ~picked & is_real,
        relevance=relevance,
        overlap=overlap,
        usual_relevance=relevance.sum(dim=1, keepdim=True) / is_real.sum(dim=1, keepdim=True),
    )


def with_pick(picks: Tensor, action: Tensor, seen: Observation) -> Tensor:
    """One more column of picks. An episode that has ended takes none."""
    return torch.cat([picks, action.where(seen.open.any(dim=1), NO_PICK)[:, None]], dim=1)


def of_action(values: Tensor, action: Tensor) -> Tensor:
    """From a value for each sentence, that of each episode's action."""
    return values.gather(1, action[:, None])[:, 0]


def _padded(rows: Sequence[object]) -> Tensor:
    return pad_sequence([torch.tensor(row, dtype=torch.float32) for row in rows], batch_first=True)
