"""The baseline: every review gets the share of positives among the labels."""

import numpy as np
import pandas as pd

from crowdvoice.models.interface import Method
from crowdvoice.models.sentiment.base import PolarityMethod
from crowdvoice.models.sentiment.calibration import smoothed_share
from crowdvoice.models.sentiment.labels import labels_of
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request


class Majority(PolarityMethod):
    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.share = smoothed_share(labels_of(labelled))

    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        return np.full(len(reviews), self.share)

    def state(self) -> State:
        return State(values={"share": self.share})

    def restore(self, state: State) -> None:
        self.share = state.values["share"]
