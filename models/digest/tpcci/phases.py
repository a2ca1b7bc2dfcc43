"""TP-CCI's two phases: Q-learning for content, then policy gradient for sentiment intensity."""

from collections import deque
from copy import deepcopy
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, huber_loss
from torch.nn.utils.rnn import pad_sequence

from crowdvoice.models.digest.tpcci.agent import CLOSED, Agent
from crowdvoice.models.digest.tpcci.episodes import NO_PICK, Board, observe, of_action, with_pick
from crowdvoice.models.digest.tpcci.settings import TpCciSettings
from crowdvoice.models.training import StepBudget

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
    picks: Tensor  # up to and including the action


def learn_content(agent: Agent, board: Board, settings: TpCciSettings, budget: StepBudget) -> None:
    """Phase 1: deep Q-learning with a target network and shuffled replay."""
    target = deepcopy(agent).eval()
    optimiser = torch.optim.SGD(agent.parameters(), lr=settings.learning_rate)
    replay: deque[Transition] = deque(maxlen=REPLAY_SIZE)
    planned = settings.rounds * UPDATES_A_ROUND
    share = UPDATES_A_ROUND / (UPDATES_A_ROUND + 1) if settings.phases == "both" else 1.0
    for step in budget.steps("TP-CCI phase 1", planned, share):
        if step % UPDATES_A_ROUND == 0:
            exploration = max(FIRST_EXPLORATION - 2 * step / planned, LAST_EXPLORATION)
            replay.extend(_explore(agent, board, exploration))
        if step % TARGET_EVERY == 0:
            target.load_state_dict(agent.state_dict())
        batch = [replay[at] for at in torch.randint(len(replay), (REPLAY_BATCH,)).tolist()]
        _descend(optimiser, agent, td_loss(agent, target, board, batch, settings))


def td_loss(
    agent: Agent, target: Agent, board: Board, batch: list[Transition], settings: TpCciSettings
) -> Tensor:
    """Q(s, a) against r + discount * max Q'(s', a'). Huber's gradient is the clipped TD error."""
    played = board.take(torch.tensor([each.document for each in batch]))
    before = observe(played, _stack([each.picks[:-1] for each in batch]))
    after = observe(played, _stack([each.picks for each in batch]))
    action = torch.stack([each.picks[-1] for each in batch])
    with torch.no_grad():
        future = target.q_values(after).amax(dim=1).where(after.open.any(dim=1), 0.0)
    reward = of_action(before.content_gain(settings.redundancy_weight), action)
    value = of_action(agent.q_values(before), action)
    return huber_loss(value, reward + settings.discount * future, delta=TD_ERROR_LIMIT)


def learn_feeling(agent: Agent, board: Board, settings: TpCciSettings, budget: StepBudget) -> None:
    """Phase 2: sample several digests of each document, and favour those above their mean."""
    optimiser = torch.optim.SGD(agent.parameters(), lr=settings.learning_rate)
    for _ in budget.steps("TP-CCI phase 2", settings.rounds):
        played = board.take(_draw_documents(board).repeat_interleave(EPISODES_A_DOCUMENT))
        _descend(optimiser, agent, policy_loss(agent, played, settings))


def policy_loss(agent: Agent, board: Board, settings: TpCciSettings) -> Tensor:
    """The advantage weighs two cross-entropies: to the pick, and to the most intense one left."""
    reward = to_pick = to_most_intense = torch.zeros_like(board.room)
    picks = board.no_picks()
    while (seen := observe(board, picks)).open.any():
        logits, playing = agent.logits(seen), seen.open.any(dim=1)
        action = torch.multinomial(logits.detach().softmax(dim=1), 1)[:, 0]
        most_intense = board.intensity.masked_fill(~seen.open, CLOSED).argmax(dim=1)
        content = settings.content_weight * seen.content_gain(settings.redundancy_weight)
        reward = reward + playing * of_action(board.intensity + content, action)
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


def _explore(agent: Agent, board: Board, exploration: float) -> list[Transition]:
    documents = _draw_documents(board)
    picks = agent.play(board.take(documents), exploration)
    lengths = (picks != NO_PICK).sum(dim=1).tolist()
    return [
        Transition(document, row[: turn + 1])
        for document, row, length in zip(documents.tolist(), picks, lengths, strict=True)
        for turn in range(length)
    ]


def _draw_documents(board: Board) -> Tensor:
    return torch.randint(len(board.room), (DOCUMENTS_A_ROUND,))


def _stack(picks: list[Tensor]) -> Tensor:
    return pad_sequence(picks, batch_first=True, padding_value=NO_PICK)


def _descend(optimiser: torch.optim.Optimizer, agent: Agent, loss: Tensor) -> None:
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    torch.nn.utils.clip_grad_norm_(agent.parameters(), GRADIENT_LIMIT)
    optimiser.step()
