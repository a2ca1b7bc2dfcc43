"""The base of every suggest method: it proposes, and only drafts that are fit to show are kept."""

from collections.abc import Container, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from crowdvoice.core.hashing import hash_text, hash_values
from crowdvoice.core.language import has_han
from crowdvoice.core.progress import track
from crowdvoice.core.text import count_words, normalise
from crowdvoice.models.interface import Method
from crowdvoice.models.state import State
from crowdvoice.models.suggest.baselines.stock import stock_drafts
from crowdvoice.models.suggest.detokeniser import words_of
from crowdvoice.models.suggest.filters import opposes, sentences_of, why_unfit
from crowdvoice.models.suggest.names import Names, names_singer
from crowdvoice.models.suggest.related import WorkDefaults
from crowdvoice.models.suggest.works import Comment, Origin, Work, distinct_comments, works_of
from crowdvoice.models.training.context import Context, Request

# Many people write "Works as it should". A longer comment is its writer's own.
COMMONPLACE_WORDS = 5
# Two drafts that share more than this of their words are one.
MAX_OVERLAP = 0.6


class Suggester(Method):
    """By itself it proposes nothing, and is the baseline: the built-in remarks alone."""

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        comments = distinct_comments(works_of(unlabelled, context.request.items))
        self.seed, self.defaults, self.names = (
            context.seed,
            WorkDefaults.of(comments),
            Names.of(comments),
        )
        self.said = {_mark(each.text_hash) for each in comments}
        self.learn(comments, context)

    def learn(self, comments: list[Comment], context: Context) -> None:
        """All that `propose` needs."""

    def propose(
        self, work: Work, origin: Origin, count: int, draw: np.random.Generator
    ) -> Iterable[str]:
        """Drafts, best first. Many may be refused, so a method offers far more than `count`."""
        return ()

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        options: Any = request.options
        rows = []
        for work in track(works_of(reviews, request.items), "suggestions"):
            origin = self.defaults.place(work, options.grade)
            drafts = islice(self._drafts(work, origin, options.count), options.count)
            rows += [(work.domain, work.item_id, origin.grade, each, True) for each in drafts]
        return pd.DataFrame(rows, columns=["domain", "item_id", "grade", "comment", "generated"])

    def draws_for(self, origin: Origin) -> np.random.Generator:
        return np.random.default_rng(_mark(hash_values(self.seed, *origin)))

    def is_someones(self, text: str, also: Container[str] = ()) -> bool:
        text_hash = hash_text(normalise(text))
        return _mark(text_hash) in self.said or text_hash in also

    def state(self) -> State:
        lists = {name: sorted(words) for name, words in vars(self.names).items()}
        values = {"seed": self.seed, "habits": self.defaults.usual, "names": lists}
        return State({"said": np.array(sorted(self.said), np.int64)}, values)

    def restore(self, state: State) -> None:
        self.seed, self.defaults = state.values["seed"], WorkDefaults(state.values["habits"])
        self.names = Names(**{name: frozenset(x) for name, x in state.values["names"].items()})
        self.said = set(state.arrays["said"].tolist())

    def _drafts(self, work: Work, origin: Origin, count: int) -> Iterator[str]:
        draw, own = self.draws_for(origin), work.text_hashes()
        proposed = self.propose(work, origin, count, draw)
        fit = _varied(each for each in proposed if self._is_fit(each, origin))
        shown = set()
        for draft in chain(fit, stock_drafts(origin, draw)):
            if draft not in shown and not self._is_copy(draft, own):
                shown.add(draft)
                yield draft

    def _is_fit(self, draft: str, origin: Origin) -> bool:
        if has_han(draft) != (origin.language == "zh") or why_unfit(draft):
            return False
        words = words_of(draft)
        is_personal = self.names.any_in(words) or names_singer(words, origin)
        return not is_personal and not opposes(draft, origin.grade)

    def _is_copy(self, draft: str, own: set[str]) -> bool:
        long = (each for each in sentences_of(draft) if count_words(each) > COMMONPLACE_WORDS)
        return any(self.is_someones(each, own) for each in (draft, *long))


def _varied(drafts: Iterable[str]) -> Iterator[str]:
    earlier: list[set[str]] = []
    for draft in drafts:
        words = set(words_of(draft))
        if all(len(words & each) <= MAX_OVERLAP * len(words | each) for each in earlier):
            earlier.append(words)
            yield draft


def _mark(text_hash: str) -> int:
    """As much of a hash as fits a signed 64-bit number."""
    return int(text_hash[:15], 16)
