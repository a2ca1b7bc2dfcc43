"""TP-CCI's network: a history branch and a look-ahead branch, then relevance less redundancy."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu, softplus

from crowdvoice.models.digest.paper.episodes import (
    FEATURES,
    Environment,
    Observation,
    observe,
    with_pick,
)

WIDTH = 32
NOISE_DEVIATION, NOISE_LIMIT = 0.1, 0.2
# Finite, so that an ended episode, whose every sentence is closed, gives no NaN.
# It does not fit in float16.
CLOSED = -1e9
# Q-values of rival sentences differ by tenths, too little for a softmax to tell apart.
POLICY_SHARPNESS = 10.0


class Agent(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.history = nn.Sequential(
            nn.Conv1d(3 * dimensions, WIDTH, kernel_size=2),
            nn.ReLU(),
            nn.Conv1d(WIDTH, WIDTH, kernel_size=2),
        )
        self.mean = nn.Linear(2 * dimensions, WIDTH)
        self.deviation = nn.Linear(2 * dimensions, WIDTH)
        self.situation = nn.Linear(2 * WIDTH, WIDTH)
        self.sentence = nn.Linear(dimensions, WIDTH, bias=False)
        self.features = nn.Linear(FEATURES, WIDTH, bias=False)
        self.relevance = nn.Linear(WIDTH, 1)
        self.redundancy = nn.Linear(WIDTH, 1)
        # The second phase's layer. It starts as Rel - Red, the first phase's own choice.
        self.policy = nn.Linear(2, 1, bias=False)
        with torch.no_grad():
            self.policy.weight.copy_(torch.tensor([[1.0, -1.0]]))

    def look_ahead(self, state: Tensor) -> Tensor:
        """Z = mean + deviation * N(0, I) + clipped noise in training; the mean alone after it."""
        mean: Tensor = self.mean(state)
        if not self.training:
            return mean
        noise = (NOISE_DEVIATION * torch.randn_like(mean)).clamp(-NOISE_LIMIT, NOISE_LIMIT)
        return mean + softplus(self.deviation(state) - 2) * torch.randn_like(mean) + noise

    def forward(self, seen: Observation) -> Tensor:
        """[Rel; Red] of each sentence, from h = ReLU([history; look-ahead]) and the sentence."""
        history = self.history(seen.history.transpose(1, 2)).amax(dim=2)
        h = relu(torch.cat([history, self.look_ahead(seen.state)], dim=1))
        candidate = self.sentence(seen.sentences) + self.features(seen.features)
        joined = relu(self.situation(h)[:, None] + candidate)
        return torch.cat([self.relevance(joined), self.redundancy(joined)], dim=2)

    def q_values(self, seen: Observation) -> Tensor:
        relevance, redundancy = self.forward(seen).float().unbind(dim=2)
        return (relevance - redundancy).masked_fill(~seen.open, CLOSED)

    def logits(self, seen: Observation) -> Tensor:
        logits: Tensor = POLICY_SHARPNESS * self.policy(self.forward(seen))[..., 0].float()
        return logits.masked_fill(~seen.open, CLOSED)

    @torch.no_grad()
    def play(self, env: Environment, exploration: float = 0.0) -> Tensor:
        """Each document's picks: the likeliest sentence, or with this probability any open one."""
        picks = env.no_picks()
        while env.goes_on(picks, seen := observe(env, picks)):
            scores = self.logits(seen)
            if exploration:
                explores = torch.rand_like(scores[:, :1]) < exploration
                scores = scores.where(~explores, torch.rand_like(scores) * seen.open)
            picks = with_pick(picks, scores.argmax(dim=1), seen)
        return picks
