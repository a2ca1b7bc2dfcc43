"""The base of every opinions method: it scores pieces, and this turns them into rows."""

from abc import abstractmethod

import pandas as pd

from crowdvoice.core.progress import track
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.interface import Method
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.scores import join_opinions
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request
from crowdvoice.models.training.rows import in_batches


class OpinionFinder(Method):
    @abstractmethod
    def score(self, pieces: Pieces, request: Request) -> Array:
        """A row for each piece, with the columns that `scores.py` names."""

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        found = [
            self._predict_batch(each, request) for each in track(in_batches(reviews), "opinions")
        ]
        return pd.concat(found, ignore_index=True)

    def _predict_batch(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        pieces = Pieces.of(reviews)
        opinions = join_opinions(pieces, self.score(pieces, request))
        about = reviews[[*ITEM_KEY, "review_id"]].iloc[opinions.pop("review")]
        return pd.concat([about.reset_index(drop=True), opinions], axis=1)
