"""DQN-RNN (Yao and others, 2018), rebuilt from its abstract: Q-learning with ROUGE as the reward.

An episode is a row of picks, padded with NO_PICK. A draft is a 1 for each sentence picked so far.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import huber_loss, pad

from crowdvoice.models.digest.baselines.recurrent import Encoding, GruEncoder
from crowdvoice.models.digest.baselines.supervised import (
    GRADIENT_LIMIT,
    RougeTargets,
    SupervisedPicker,
    TrainingSet,
)
from crowdvoice.models.digest.document import Document, Selection, pick_by_score
from crowdvoice.models.digest.paper.episodes import NO_PICK
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import send
from crowdvoice.models.training.trainer import Plan, Trainer

DISCOUNT = 0.5
# A sentence adds some hundredths of ROUGE.
REWARD_SCALE = 10.0
TARGET_EVERY = 20
# A document's replay holds this many new episodes, and as many from its last visit.
NEW_EPISODES = 8
LAST_EXPLORATION = 0.1


class DqnRnn(SupervisedPicker):
    def learn(self, encoder: GruEncoder, data: TrainingSet, context: Context) -> None:
        learner, steps = Learner(encoder, data), self.settings.steps

        def loss_at(step: int) -> Tensor:
            if step % TARGET_EVERY == 0:
                learner.target.load_state_dict(encoder.state_dict())
            return learner.loss(data.draw_rows(), max(1 - 2 * step / steps, LAST_EXPLORATION))

        optimiser = torch.optim.Adam(encoder.parameters(), self.settings.learning_rate)
        plan = Plan("DQN-RNN", steps, gradient_limit=GRADIENT_LIMIT, patience=5)
        validation = learner.validation_loss if data.validation_rows else None
        Trainer(learner, optimiser, plan).run(context, loss_at, validation)

    def choose(self, document: Document, encoding: Encoding) -> list[int]:
        selection, draft = Selection(document), torch.zeros(1, 1, len(document.rows))
        while selection.open.any():
            draft[..., selection.add_best(encoding.scores(draft)[0, 0].numpy())] = 1
        return selection.picked


class Learner(nn.Module):
    """A module, so that a resumed run gets its target network and its replay back."""

    replay: Tensor

    def __init__(self, encoder: GruEncoder, data: TrainingSet) -> None:
        super().__init__()
        self.encoder, self.data = encoder, data
        self.target = GruEncoder(data.space.dimensions).to(data.device)
        documents = [each.document for each in data.examples]
        self.may_overrun = documents[0].may_overrun
        self.most_picks = np.array([len(pick_by_score(x, -x.costs)) for x in documents])
        shape = len(documents), NEW_EPISODES, self.most_picks.max()
        self.register_buffer("replay", torch.full(shape, NO_PICK, device=data.device))

    def loss(self, rows: list[int], exploration: float) -> Tensor:
        batch, turns = self.data.batch(rows), self.most_picks[rows].max()
        encoding = self.encoder(batch)
        new = self.play(encoding, batch.costs, (NEW_EPISODES, turns), exploration)
        places = send(torch.tensor(rows), self.data.device)
        episodes = torch.cat([new, self.replay[places, :, :turns]], dim=1)
        self.replay[places, :, :turns] = new
        drafts = drafts_of(episodes, batch.costs.shape[1])
        with torch.no_grad():
            ahead = self.target.eval()(batch).scores(drafts.flatten(1, 2)).view_as(drafts)
            ahead = ahead.masked_fill(~self.is_open(drafts, batch.costs), -torch.inf)
            rouge = self.targets(rows).rouge(drafts.flatten(1, 2)).view(drafts.shape[:3])
        values = encoding.scores(drafts.flatten(1, 2)).view_as(drafts)
        return td_loss(values, ahead, rouge, episodes)

    def validation_loss(self) -> Tensor:
        rows = self.data.validation_rows
        batch = self.data.batch(rows)
        episodes = self.play(self.encoder(batch), batch.costs, (1, self.most_picks[rows].max()), 0)
        return -self.targets(rows).rouge(drafts_of(episodes, batch.costs.shape[1])[:, :, -1]).mean()

    @torch.no_grad()
    def play(
        self, encoding: Encoding, costs: Tensor, shape: tuple[int, int], exploration: float
    ) -> Tensor:
        """`shape` is (episodes, turns). `exploration` is the chance that a pick is random."""
        (documents, count), (episodes, turns) = costs.shape, shape
        luck = send(torch.rand(turns, documents, episodes, count + 1), costs.device)
        drafts, picks = torch.zeros_like(luck[0, ..., 1:]), []
        for draws in luck:
            is_open = self.is_open(drafts[:, :, None], costs)[:, :, 0]
            scores = draws[..., 1:].where(draws[..., :1] < exploration, encoding.scores(drafts))
            best = scores.masked_fill(~is_open, -torch.inf).argmax(dim=2)
            picks.append(best.where(is_open.any(dim=2), NO_PICK))
            drafts = drafts + _one_hot(picks[-1], count)
        return torch.stack(picks, dim=2)

    def is_open(self, drafts: Tensor, costs: Tensor) -> Tensor:
        """As `Selection.open`, by document, episode, turn and sentence."""
        costs = costs[:, None, None]
        left = 1 - (drafts * costs).sum(dim=3, keepdim=True)
        # The margin is for the rounding of shares.
        fits = left > 1e-6 if self.may_overrun else costs <= left + 1e-6
        return fits & (drafts == 0) & (costs > 0)

    def targets(self, rows: list[int]) -> RougeTargets:
        return RougeTargets.of([self.data.examples[row] for row in rows], self.data.device)


def td_loss(values: Tensor, ahead: Tensor, rouge: Tensor, episodes: Tensor) -> Tensor:
    """Q(s, a) against the gain in ROUGE + discount * max Q'(s', a').

    `values`, `ahead` and `rouge` are of every draft. `ahead` is Q', or -inf if a' is closed.
    """
    future = ahead[:, :, 1:].amax(dim=3).nan_to_num(neginf=0)
    wanted = REWARD_SCALE * rouge.diff(dim=2) + DISCOUNT * future
    value = (values[:, :, :-1] * _one_hot(episodes, values.shape[3])).sum(dim=3)
    is_made = episodes != NO_PICK
    return (huber_loss(value, wanted, reduction="none") * is_made).sum() / is_made.sum()


def drafts_of(episodes: Tensor, count: int) -> Tensor:
    """By document, episode, turn and sentence. The first turn's is empty."""
    return pad(_one_hot(episodes, count).cumsum(dim=2), (0, 0, 1, 0))


def _one_hot(picks: Tensor, count: int) -> Tensor:
    return (picks[..., None] == torch.arange(count, device=picks.device)).float()
