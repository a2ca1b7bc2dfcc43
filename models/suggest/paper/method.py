"""GradeGAN as a suggest method, and the plain generator under it. torch is imported on use."""

from collections.abc import Iterable
from typing import ClassVar

from numpy.random import Generator

from crowdvoice.models.state import State
from crowdvoice.models.suggest.base import Suggester
from crowdvoice.models.suggest.paper.settings import (
    AdversarialSettings,
    Architecture,
    GeneratorSettings,
)
from crowdvoice.models.suggest.works import Comment, Origin, Work
from crowdvoice.models.training.context import Context


class Seq2Seq(Suggester):
    """Only the related comments tell it the grade."""

    Settings = GeneratorSettings
    architecture: ClassVar = Architecture()

    def learn(self, comments: list[Comment], context: Context) -> None:
        from crowdvoice.models.suggest.paper.sampler import Sampler

        self.sampler = Sampler.train(comments, self.architecture, self.settings, context)

    def propose(self, work: Work, origin: Origin, count: int, draw: Generator) -> Iterable[str]:
        return self.sampler.write(work, origin, count + 1, self.settings.temperature, draw)

    def state(self) -> State:
        return super().state() | self.sampler.state().under("writer")

    def restore(self, state: State) -> None:
        from crowdvoice.models.suggest.paper.sampler import Sampler

        super().restore(state)
        self.sampler = Sampler.from_state(state.part("writer"), self.architecture, self.settings)


class GradeGAN(Seq2Seq):
    Settings = AdversarialSettings
    architecture = Architecture(reads_grade=True, discriminators="text and grade")
