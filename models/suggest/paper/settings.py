"""The settings of GradeGAN, and of the rivals that share its generator."""

from typing import Literal, NamedTuple

from pydantic import Field

from crowdvoice.config.section import Section


class Architecture(NamedTuple):
    """What tells one method from another."""

    reads_grade: bool = False
    one_a_grade: bool = False
    discriminators: Literal["text", "text and grade", "classes"] | None = None


class GeneratorSettings(Section):
    """The paper's generator, trained by likelihood alone."""

    hidden: int = Field(128, ge=2, le=2048)
    """The units of the encoder, and of the generator."""
    steps: int = Field(500, ge=1)
    """The most steps of likelihood training, each on 64 comments. Validation may end it sooner. The
    benchmark uses 1000."""
    temperature: float = Field(0.7, gt=0, le=2)
    """The temperature of sampling. Below the paper's 1, drafts are more fluent and less varied."""


class AdversarialSettings(GeneratorSettings):
    """GradeGAN, the paper's method."""

    rounds: int = Field(20, ge=1)
    """The most rounds in which the networks train in turn, after as many for the discriminators
    alone. They stop after one pass over the comments. The benchmark uses 100."""
    rollouts: int = Field(4, ge=1, le=64)
    """The number of Monte Carlo completions behind each word's reward."""
    learning_rate: float = Field(0.0005, gt=0)
    """The learning rate of the policy gradient."""
