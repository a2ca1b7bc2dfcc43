"""The settings of the paper's network, and of the simpler ones that it is compared with."""

from typing import Literal

from pydantic import Field

from crowdvoice.config.section import Section

Architecture = Literal["attention", "mixture", "summary", "sentiment"]


class NetworkSettings(Section):
    """The paper's network without its attention gates."""

    experts: int = Field(1, ge=1, le=8)
    """Recurrent encoders that each task owns."""
    hidden: int = Field(48, ge=2, le=1024)
    """An encoder's units in each direction. The decoder has twice as many."""
    steps: int = Field(1500, ge=1)
    """The most optimiser steps, each on 64 reviews. It stops once validation stops improving."""
    learning_rate: float = Field(0.005, gt=0)
    """Of Adam."""
    beams: int = Field(4, ge=1, le=32)
    """Headlines that the search keeps at each word."""


class PaperSettings(NetworkSettings):
    """Seq2seq MMoE, the paper's method."""

    modification: Literal["auxiliary", "direct", "none"] = "auxiliary"
    """How the summary's attention changes the sentiment's: auxiliary, direct or none."""
    strength: float = Field(0.8, ge=0, le=1)
    """The auxiliary modification's lambda."""
    skip: float = Field(0.0, ge=0, le=1)
    """The paper's first cure: the share of training rows whose weights are left unmodified."""
    pretrain: float = Field(0.0, ge=0, lt=1)
    """Its second cure: the share of the steps in which each task first learns alone."""
