"""The base of every sentiment method: it gives probabilities, and this turns them into rows."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from crowdvoice.models.interface import Method
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request

DECIMALS = 4

# For each domain, the share of its verdict that each source has.
SourceWeights = dict[str, dict[str, float]]


class PolarityMethod(Method):
    @abstractmethod
    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        """Each review's probability of being positive."""

    def source_weights(self) -> SourceWeights:
        return {}

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        p_positive = self.probabilities(reviews, request).astype(float).round(DECIMALS)
        return pd.DataFrame(
            {
                "review_id": reviews["review_id"].array,
                "p_positive": p_positive,
                "sentiment": np.where(p_positive >= 0.5, "positive", "negative"),
            }
        )

    def facts(self) -> dict[str, Any]:
        weights = {
            domain: {source: round(weight, 3) for source, weight in sources.items()}
            for domain, sources in sorted(self.source_weights().items())
        }
        return {"source_weights": weights}
