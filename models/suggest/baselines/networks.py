"""GradeGAN's rivals, which share its generator."""

from crowdvoice.models.suggest.paper.method import Seq2Seq
from crowdvoice.models.suggest.paper.settings import AdversarialSettings, Architecture


class Likelihood(Seq2Seq):
    """GradeGAN before its adversarial training."""

    architecture = Architecture(reads_grade=True)


class SeqGAN(Seq2Seq):
    Settings = AdversarialSettings
    architecture = Architecture(discriminators="text")


class SentiGAN(Seq2Seq):
    Settings = AdversarialSettings
    architecture = Architecture(one_a_grade=True, discriminators="classes")
