"""The `digest.paper` section of params.yaml."""

from typing import Literal

from pydantic import Field

from crowdvoice.config.section import Section


class RewardSettings(Section):
    """Greedy search on TP-CCI's reward."""

    redundancy_weight: float = Field(0.25, ge=0)
    """The weight of a sentence's likeness to the digest so far, against its likeness to the
    reviews. The paper's is 1."""


class TpCciSettings(RewardSettings):
    """TP-CCI, the paper's method."""

    pick_price: float = Field(0.5, ge=0)
    """What each picked sentence costs, as a share of the mean sentence's relevance. The paper's is
    0."""
    phases: Literal["both", "first", "second"] = "both"
    """both, or else first (Q-learning) or second (policy gradient) alone, as in the ablations."""
    rounds: int = Field(100, ge=1)
    """The number of rounds of each phase."""
    learning_rate: float = Field(0.06, gt=0)
    """The learning rate of gradient descent, in both phases."""
    discount: float = Field(0.95, ge=0, le=1)
    """What a reward is worth if it comes one sentence later."""
    content_weight: float = Field(1.0, ge=0)
    """The weight of the first phase's reward in the second. The paper's is 0."""
    imitation_weight: float = Field(0.1, ge=0)
    """The weight of the second phase's cross-entropy towards the most intense sentence left."""
