"""TP-CCI's two phases: Q-learning for content, then policy gradient for sentiment intensity."""

from collections import deque
from copy import deepcopy
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, huber_loss
from torch.nn.utils.rnn import pad_sequence

from crowdvoice.models.digest.paper.agent import CLOSED, Agent
from crowdvoice.models.digest.paper.episodes import (
    NO_PICK,
    Environment,
    observe,
    of_action,
    with_pick,
)
from crowdvoice.models.digest.paper.settings import TpCciSettings
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import send
from crowdvoice.models.training.trainer import Plan, Trainer

DOCUMENTS_A_ROUND = 16
UPDATES_A_ROUND = 16
REPLAY_SIZE, REPLAY_BATCH = 5000, 32
TD_ERROR_LIMIT = 1.0
TARGET_EVERY = 20
FIRST_EXPLORATION, LAST_EXPLORATION = 1.0, 0.1
EPISODES_A_DOCUMENT = 4
GRADIENT_LIMIT = 1.0


class Transition(NamedTuple):
    document: int
    picks: Tensor  # on the host, up to and including the action


class Replay(nn.Module):
    """A module, so that a resumed run gets its transitions back with the weights."""

    def __init__(self) -> None:
        super().__init__()
        self.transitions: deque[Transition] = deque(maxlen=REPLAY_SIZE)

    def get_extra_state(self) -> Tensor:
        documents, picks = zip(*self.transitions, strict=True)
        return torch.column_stack([torch.tensor(documents), _stack(list(picks))])

    def set_extra_state(self, rows: Tensor) -> None:
        self.transitions.extend(Transition(int(row[0]), row[row != NO_PICK][1:]) for row in rows)

    def draw(self) -> list[Transition]:
        places = torch.randint(len(self.transitions), (REPLAY_BATCH,))
        return [self.transitions[at] for at in places.tolist()]


def learn_content(
    agent: Agent, env: Environment, settings: TpCciSettings, context: Context
) -> None:
    """Phase 1: deep Q-learning with a target network and shuffled replay."""
    target = deepcopy(agent).eval()
    optimiser = torch.optim.SGD(agent.parameters(), lr=settings.learning_rate)
    replay = Replay()
    planned = settings.rounds * UPDATES_A_ROUND
    share = UPDATES_A_ROUND / (UPDATES_A_ROUND + 1) if settings.phases == "both" else 1.0

    def loss_at(step: int) -> Tensor:
        if step % UPDATES_A_ROUND == 0:
            exploration = max(FIRST_EXPLORATION - 2 * step / planned, LAST_EXPLORATION)
            replay.transitions.extend(_explore(agent, env, exploration))
        if step % TARGET_EVERY == 0:
            target.load_state_dict(agent.state_dict())
        return td_loss(agent, target, env, replay.draw(), settings)

    plan = Plan("TP-CCI phase 1", planned, share, GRADIENT_LIMIT)
    Trainer(nn.ModuleList([agent, target, replay]), optimiser, plan).run(context, loss_at)


def td_loss(
    agent: Agent, target: Agent, env: Environment, batch: list[Transition], settings: TpCciSettings
) -> Tensor:
    """Q(s, a) against r + discount * max Q'(s', a'). Huber's gradient is the clipped TD error."""
    played = env.take(torch.tensor([each.document for each in batch]))
    device = env.room.device
    before = observe(played, send(_stack([each.picks[:-1] for each in batch]), device))
    after = observe(played, send(_stack([each.picks for each in batch]), device))
    action = send(torch.stack([each.picks[-1] for each in batch]), device)
    with torch.no_grad():
        future = target.q_values(after).amax(dim=1).where(after.open.any(dim=1), 0.0)
    reward = of_action(before.content_gain(settings), action)
    value = of_action(agent.q_values(before), action)
    return huber_loss(value, reward + settings.discount * future, delta=TD_ERROR_LIMIT)


def learn_intensity(
    agent: Agent, env: Environment, settings: TpCciSettings, context: Context
) -> None:
    """Phase 2: sample several digests of each document, and favour those above their mean."""
    optimiser = torch.optim.SGD(agent.parameters(), lr=settings.learning_rate)

    def loss_at(_: int) -> Tensor:
        played = env.take(_draw_documents(env).repeat_interleave(EPISODES_A_DOCUMENT))
        return policy_loss(agent, played, settings)

    plan = Plan("TP-CCI phase 2", settings.rounds, gradient_limit=GRADIENT_LIMIT)
    Trainer(agent, optimiser, plan).run(context, loss_at)


def policy_loss(agent: Agent, env: Environment, settings: TpCciSettings) -> Tensor:
    """The advantage weighs two cross-entropies: to the pick, and to the most intense one left."""
    reward = to_pick = to_most_intense = torch.zeros_like(env.room)
    picks = env.no_picks()
    while env.goes_on(picks, seen := observe(env, picks)):
        logits, playing = agent.logits(seen), seen.open.any(dim=1)
        action = _sample(logits.detach().softmax(dim=1))
        most_intense = env.intensity.masked_fill(~seen.open, CLOSED).argmax(dim=1)
        content = settings.content_weight * seen.content_gain(settings)
        reward = reward + playing * of_action(env.intensity + content, action)
        to_pick = to_pick + playing * cross_entropy(logits, action, reduction="none")
        to_most_intense = to_most_intense + playing * cross_entropy(
            logits, most_intense, reduction="none"
        )
        picks = with_pick(picks, action, seen)
    rewards = reward.view(-1, EPISODES_A_DOCUMENT)
    advantage = (rewards - rewards.mean(dim=1, keepdim=True)).flatten()
    # A negative weight would reward an unbounded cross-entropy.
    imitation = settings.imitation_weight * advantage.clamp(min=0) * to_most_intense
    return (advantage * to_pick + imitation).mean()


def _explore(agent: Agent, env: Environment, exploration: float) -> list[Transition]:
    """A round's one read from a GPU, since replay is kept on the host."""
    documents = _draw_documents(env)
    picks = agent.play(env.take(documents), exploration).cpu()
    lengths = (picks != NO_PICK).sum(dim=1).tolist()
    return [
        Transition(document, row[: turn + 1])
        for document, row, length in zip(documents.tolist(), picks, lengths, strict=True)
        for turn in range(length)
    ]


def _sample(chances: Tensor) -> Tensor:
    """The draw of `multinomial`, without its checks of the values."""
    return (chances / torch.empty_like(chances).exponential_()).argmax(dim=1)


def _draw_documents(env: Environment) -> Tensor:
    return torch.randint(len(env.room), (DOCUMENTS_A_ROUND,))


def _stack(picks: list[Tensor]) -> Tensor:
    return pad_sequence(picks, batch_first=True, padding_value=NO_PICK)
