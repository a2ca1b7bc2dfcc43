"""The settings of the paper's network, and of the simpler ones that it is compared with."""

from typing import Literal

from pydantic import Field

from crowdvoice.config.section import Section

Architecture = Literal["attention", "mixture", "summary", "sentiment"]


class NetworkSettings(Section):
    """The paper's network without its attention gates."""

    experts: int = Field(1, ge=1, le=8)
    """The number of recurrent encoders that each task owns."""
    hidden: int = Field(48, ge=2, le=1024)
    """The units of an encoder in each direction. The decoder has twice as many."""
    steps: int = Field(1500, ge=1)
    """The most optimiser steps, each on 64 reviews. It stops once validation stops improving."""
    learning_rate: float = Field(0.005, gt=0)
    """The learning rate of the Adam optimiser."""
    beams: int = Field(4, ge=1, le=32)
    """The number of headlines that the beam search keeps at each word."""


class PaperSettings(NetworkSettings):
    """Seq2seq MMoE, the paper's method."""

    modification: Literal["auxiliary", "direct", "none"] = "auxiliary"
    """How the summary's attention changes the sentiment's: auxiliary, direct or none."""
    strength: float = Field(0.8, ge=0, le=1)
    """The lambda of the auxiliary modification."""
    skip: float = Field(0.0, ge=0, le=1)
    """The share of training rows whose attention is left unmodified. It is the paper's first cure
    for one task's errors spreading to the other."""
    pretrain: float = Field(0.0, ge=0, lt=1)
    """The share of the steps in which each task first learns alone. It is the second cure."""
