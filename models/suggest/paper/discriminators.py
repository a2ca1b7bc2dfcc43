"""The discriminators of each adversarial method: what they learn, and the reward that they give."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from crowdvoice.models.suggest.paper.dataset import PADDING
from crowdvoice.models.suggest.works import GRADES

DIMENSIONS = 32
FILTERS_BY_WIDTH = {3: 100, 5: 200, 10: 100, 15: 160}
DROPOUT = 0.25
FAKE, REAL = range(2)
# Stands for the grade of a place that holds padding.
NO_TOKEN = len(GRADES)


class Convolutions(nn.Module):
    """Kim's (2014) text classifier."""

    def __init__(self, embeddings: Tensor, classes: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(len(embeddings), DIMENSIONS, padding_idx=PADDING)
        self.embed.weight.data[PADDING + 1 :] = embeddings[PADDING + 1 :, :DIMENSIONS]
        self.filters = nn.ModuleList(
            nn.Conv1d(DIMENSIONS, count, width) for width, count in FILTERS_BY_WIDTH.items()
        )
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(sum(FILTERS_BY_WIDTH.values()), classes)

    def forward(self, comments: Tensor) -> Tensor:
        words = self.embed(comments).transpose(1, 2)
        found = torch.cat([each(words).amax(2) for each in self.filters], dim=1)
        odds: Tensor = self.output(self.dropout(found.relu()))
        return odds.float()


class Discriminators(nn.Module, ABC):
    """Grades count from 0. A fake comment has the grade of the real one in its row."""

    turns = 1

    @abstractmethod
    def loss(self, turn: int, real: Tensor, fake: Tensor, grades: Tensor) -> Tensor: ...

    @abstractmethod
    def reward(self, comments: Tensor, grades: Tensor) -> Tensor: ...

    def policy_loss(self, log_chances: Tensor, rewards: Tensor, grades: Tensor) -> Tensor:
        """REINFORCE, by token."""
        return -_by_token(log_chances * _centred(rewards, grades), grades)


class TextDiscriminator(Discriminators):
    """SeqGAN: real against generated."""

    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        self.text = Convolutions(embeddings, 2)

    def loss(self, turn: int, real: Tensor, fake: Tensor, grades: Tensor) -> Tensor:
        classes = torch.cat([torch.full_like(grades, REAL), torch.full_like(grades, FAKE)])
        return cross_entropy(self.text(torch.cat([real, fake])), classes)

    def reward(self, comments: Tensor, grades: Tensor) -> Tensor:
        return _chance_of(self.text(comments), torch.full_like(grades, REAL))


class TextAndGradeDiscriminators(TextDiscriminator):
    """GradeGAN: the reward is P(real) + P(true grade)."""

    turns = 2

    def __init__(self, embeddings: Tensor) -> None:
        super().__init__(embeddings)
        self.grade = Convolutions(embeddings, len(GRADES))

    def loss(self, turn: int, real: Tensor, fake: Tensor, grades: Tensor) -> Tensor:
        if turn == 0:
            return super().loss(turn, real, fake, grades)
        return grade_error(self.grade(torch.cat([real, fake])), grades.repeat(2))

    def reward(self, comments: Tensor, grades: Tensor) -> Tensor:
        return super().reward(comments, grades) + _chance_of(self.grade(comments), grades)


class ClassDiscriminator(Discriminators):
    """SentiGAN (Wang and Wan, 2018): a class for each grade's real comments, and one for fakes."""

    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        self.classes = Convolutions(embeddings, len(GRADES) + 1)

    def loss(self, turn: int, real: Tensor, fake: Tensor, grades: Tensor) -> Tensor:
        classes = torch.cat([grades, torch.full_like(grades, len(GRADES))])
        return cross_entropy(self.classes(torch.cat([real, fake])), classes)

    def reward(self, comments: Tensor, grades: Tensor) -> Tensor:
        return _chance_of(self.classes(comments), grades)

    def policy_loss(self, log_chances: Tensor, rewards: Tensor, grades: Tensor) -> Tensor:
        """Its penalty: a token's chance, times that of not passing for its grade.

        Uncentred, it lowers every sampled token's chance, until the text is random words.
        """
        return _by_token(log_chances.exp() * _centred(1 - rewards, grades), grades)


def grade_error(odds: Tensor, grades: Tensor) -> Tensor:
    """The squared error of the expected grade. The paper's argmax has no gradient."""
    expected = (odds.softmax(1) * torch.arange(len(GRADES), device=odds.device)).sum(1)
    return (expected - grades).square().mean()


def _centred(values: Tensor, grades: Tensor) -> Tensor:
    """Each less the mean of its grade's."""
    means = values.new_zeros(NO_TOKEN + 1)
    return values - means.scatter_reduce(0, grades, values, "mean", include_self=False)[grades]


def _by_token(losses: Tensor, grades: Tensor) -> Tensor:
    is_token = grades != NO_TOKEN
    return (losses * is_token).sum() / is_token.sum()


def _chance_of(odds: Tensor, classes: Tensor) -> Tensor:
    return odds.softmax(1).gather(1, classes[:, None])[:, 0]
