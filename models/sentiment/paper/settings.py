"""The settings that every ensemble shares."""

from typing import Literal

from pydantic import Field

from crowdvoice.config.section import Section


class EnsembleSettings(Section):
    """Ensemble consistency, the paper's method."""

    features: Literal["ae-scl", "ae-scl-sr"] = "ae-scl"
    """ae-scl, or ae-scl-sr, whose decoder is frozen to the pivots' word vectors."""
    pivots: int = Field(100, ge=1)
    """The number of n-grams that the autoencoder predicts from the others."""
    hidden: int = Field(500, ge=1)
    """The autoencoder's hidden units."""
    steps: int = Field(400, ge=1)
    """The number of optimiser steps for each source's autoencoder."""
