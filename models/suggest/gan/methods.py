"""GradeGAN and its rivals as suggest methods. torch is imported on use."""

from collections.abc import Iterable
from typing import ClassVar

from numpy.random import Generator

from crowdvoice.models.state import State
from crowdvoice.models.suggest.base import Suggester
from crowdvoice.models.suggest.gan.settings import AdversarialSettings, GeneratorSettings, Wiring
from crowdvoice.models.suggest.works import Comment, Origin, Work
from crowdvoice.models.training.context import Context


class Seq2Seq(Suggester):
    """Only the related comments tell it the grade."""

    Settings = GeneratorSettings
    wiring: ClassVar = Wiring()

    def learn(self, comments: list[Comment], context: Context) -> None:
        from crowdvoice.models.suggest.gan.writer import Writer

        self.writer = Writer.train(comments, self.wiring, self.settings, context)

    def propose(self, work: Work, origin: Origin, count: int, draw: Generator) -> Iterable[str]:
        return self.writer.write(work, origin, count + 1, self.settings.temperature, draw)

    def state(self) -> State:
        return super().state() | self.writer.state().under("writer")

    def restore(self, state: State) -> None:
        from crowdvoice.models.suggest.gan.writer import Writer

        super().restore(state)
        self.writer = Writer.from_state(state.part("writer"), self.wiring, self.settings)


class Likelihood(Seq2Seq):
    """GradeGAN before its adversarial training."""

    wiring = Wiring(reads_grade=True)


class SeqGAN(Seq2Seq):
    Settings = AdversarialSettings
    wiring = Wiring(critics="text")


class SentiGAN(Seq2Seq):
    Settings = AdversarialSettings
    wiring = Wiring(one_a_grade=True, critics="classes")


class GradeGAN(Seq2Seq):
    Settings = AdversarialSettings
    wiring = Wiring(reads_grade=True, critics="text and grade")
