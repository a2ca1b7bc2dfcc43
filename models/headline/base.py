"""The base of every headline method: it proposes, and the guard settles."""

from abc import abstractmethod
from collections.abc import Iterator

import pandas as pd

from crowdvoice.core.progress import track
from crowdvoice.models.headline.guard import Proposal, settle
from crowdvoice.models.headline.stock import find_stock, without_stock
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.lines import Lines, batches_of
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Request

REVIEWS_FOR_STOCK = 500


class Headliner(Method):
    @abstractmethod
    def propose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        """One for each review. `lines` are their sentences."""

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        settled = list(track(self._settled(reviews, request), "headlines", len(reviews)))
        return pd.DataFrame(
            {
                "review_id": reviews["review_id"].array,
                "headline": [headline for headline, _ in settled],
                "sentiment": ["positive" if is_good else "negative" for _, is_good in settled],
            }
        )

    def _settled(self, reviews: pd.DataFrame, request: Request) -> Iterator[tuple[str, bool]]:
        for rows in batches_of(reviews):
            lines = Lines.of(rows)
            yield from settle(self.propose(rows, lines, request), lines)


class Composer(Headliner):
    """A method that writes in words of its own, and so may wear some of them out."""

    @abstractmethod
    def compose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        """The model's own drafts, stock phrases and all."""

    def learn_stock(self, titled: pd.DataFrame, request: Request) -> None:
        rows = titled[:REVIEWS_FOR_STOCK]
        proposals = self.compose(rows, Lines.of(rows), request)
        self.stock = find_stock([list(each.drafts) for each in proposals])

    def propose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        return [
            each._replace(drafts=without_stock(each.drafts, self.stock))
            for each in self.compose(reviews, lines, request)
        ]

    def state(self) -> State:
        return State(values={"stock": self.stock})

    def restore(self, state: State) -> None:
        self.stock = state.values["stock"]
