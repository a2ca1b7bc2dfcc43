"""The base of every headline method: it proposes, and the guard settles."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.progress import track
from crowdvoice.core.text import normalise
from crowdvoice.models.headline.foreign import quote_opinions
from crowdvoice.models.headline.guard import Proposal, settle
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.lines import Lines, batches_of
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Request

REVIEWS_FOR_STOCK = 500
# Well under the share that promotion refuses, since new reviews differ from these.
STOCK_SHARE, MIN_USES = 0.015, 5


class Headliner(Method):
    @abstractmethod
    def propose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        """One for each review. `lines` are their sentences."""

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        is_known = reviews["language"].isin(SUPPORTED_LANGUAGES)
        quoted = [quote_opinions(each, request) for each in batches_of(reviews[~is_known])]
        return pd.concat([self._write(reviews[is_known], request), *quoted], ignore_index=True)

    def _write(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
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


class AbstractiveHeadliner(Headliner):
    """A method that writes in words of its own, and so may wear some of them out."""

    @abstractmethod
    def compose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        """The model's own drafts, stock phrases and all."""

    def learn_stock(self, reviews: pd.DataFrame, request: Request) -> None:
        rows = reviews[:REVIEWS_FOR_STOCK]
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


def find_stock(all_drafts: Sequence[Sequence[str]]) -> list[str]:
    """The safe headlines, such as "Love it", that a model falls back on.

    It takes each review's drafts, best first. With one ruled out, the next may become stock.
    """
    stock: set[str] = set()
    while True:
        firsts = (next(without_stock(drafts, stock), "") for drafts in all_drafts)
        uses = Counter(filter(None, map(normalise, firsts)))
        most = max(STOCK_SHARE * len(all_drafts), MIN_USES)
        if not (found := {headline for headline, count in uses.items() if count > most}):
            return sorted(stock)
        stock |= found


def without_stock(drafts: Iterable[str], stock: Collection[str]) -> Iterator[str]:
    return (draft for draft in drafts if normalise(draft) not in stock)
