"""The `digest.paper` section of params.yaml."""

from typing import Literal

from pydantic import Field

from crowdvoice.config.section import Section


class RewardSettings(Section):
    """Greedy search on TP-CCI's reward."""

    redundancy_weight: float = Field(0.25, ge=0)
    """What resembling the digest costs, against resembling the source. The paper's is 1."""


class TpCciSettings(RewardSettings):
    """TP-CCI, the paper's method."""

    pick_price: float = Field(0.75, ge=0)
    """What a pick costs, as a share of the mean sentence's relevance. The paper's is 0."""
    phases: Literal["both", "first", "second"] = "both"
    """both, or for the paper's ablations first (Q-learning) or second (policy gradient) alone."""
    rounds: int = Field(100, ge=1)
    """Rounds of each phase."""
    learning_rate: float = Field(0.06, gt=0)
    """Of gradient descent, in both phases."""
    discount: float = Field(0.95, ge=0, le=1)
    """What a reward one sentence later is worth."""
    content_weight: float = Field(1.0, ge=0)
    """The weight of the first phase's reward in the second. The paper's is 0."""
    imitation_weight: float = Field(0.1, ge=0)
    """The weight of the second phase's cross-entropy towards the most intense sentence left."""
