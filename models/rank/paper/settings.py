"""The sections of params.yaml for Caps-Truth and the rival networks."""

from typing import Literal

from pydantic import Field

from crowdvoice.config.section import Section

Capsules = Literal["both", "primary", "semantic", "none"]


class TruthSettings(Section):
    """A rival of Caps-Truth: its loss, with another network."""

    steps: int = Field(200, ge=1)
    """The number of optimiser steps, each on a sample of one item's answers."""
    learning_rate: float = Field(0.01, gt=0)
    """The learning rate of the Adam optimiser."""
    entropy_weight: float = Field(0.005, ge=0)
    """How much the loss rewards spreading credibility over the answers. The paper's is 0."""


class CapsTruthSettings(TruthSettings):
    """Caps-Truth, the paper's method."""

    capsules: Capsules = "both"
    """The capsule layers: both, or else primary, semantic or none, as in the ablations."""
    noise_distance: float = Field(0.5, gt=0, le=2)
    """An answer is noise if it is further than this cosine distance from too many others."""
    noise_share: float = Field(0.9, gt=0, le=1)
    """The share of the item's other answers that counts as too many."""
