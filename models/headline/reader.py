"""A sentiment method inside a headline method. It reads the review, and then each draft."""

from dataclasses import dataclass
from typing import Literal, cast

import numpy as np
import pandas as pd

from crowdvoice.core.hashing import hash_text
from crowdvoice.core.section import Section
from crowdvoice.core.text import analyse, normalise
from crowdvoice.models.headline.guard import Proposal
from crowdvoice.models.model import fit_model
from crowdvoice.models.sentiment.base import PolarityMethod
from crowdvoice.models.sentiment.capability import Sentiment
from crowdvoice.models.state import Array, State
from crowdvoice.models.training import Context, Request

# A draft agrees with its review if it is at least this likely to have the same sentiment.
AGREEMENT = 0.8


class ReaderSettings(Section):
    sentiment: Literal["adapted", "tfidf", "lexicon"] = "adapted"
    """The sentiment method that reads the review and its headline: adapted, tfidf or lexicon."""


@dataclass(frozen=True)
class Reader:
    method: PolarityMethod

    @classmethod
    def fit(
        cls,
        settings: ReaderSettings,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
    ) -> "Reader":
        has_label = labelled["label"].notna()
        rest = pd.concat([labelled.loc[~has_label, unlabelled.columns], unlabelled])
        model = fit_model(Sentiment(), settings.sentiment, labelled[has_label], rest, context)
        return cls(cast(PolarityMethod, model.method))

    def positives(self, reviews: pd.DataFrame, request: Request) -> list[bool]:
        return (self.method.predict(reviews, request)["sentiment"] == "positive").tolist()

    def agreeing_first(
        self,
        reviews: pd.DataFrame,
        drafts: list[list[str]],
        positives: list[bool],
        request: Request,
    ) -> list[Proposal]:
        """The first draft that agrees goes to the front; if none does, the one that comes nearest.

        A review's drafts are read only until one agrees, which is usually the first.
        """
        agreements = np.zeros((len(drafts), max(map(len, drafts), default=0)))
        for turn in range(agreements.shape[1]):
            undecided = np.flatnonzero(agreements.max(axis=1) < AGREEMENT).tolist()
            if places := [at for at in undecided if len(drafts[at]) > max(turn, 1)]:
                texts = [drafts[at][turn] for at in places]
                read = self._read(reviews.iloc[places], texts, request)
                agreements[places, turn] = np.where(np.take(positives, places), read, 1 - read)
        return [
            Proposal([own[at] for at in np.argsort(-found[: len(own)], kind="stable")], is_positive)
            for own, found, is_positive in zip(drafts, agreements, positives, strict=True)
        ]

    def state(self) -> State:
        return self.method.state().under("reader")

    @classmethod
    def from_state(cls, settings: ReaderSettings, state: State) -> "Reader":
        kind = Sentiment().method_class(settings.sentiment)
        method = kind(kind.Settings())
        method.restore(state.part("reader"))
        return cls(cast(PolarityMethod, method))

    def _read(self, reviews: pd.DataFrame, texts: list[str], request: Request) -> Array:
        """Each text as if it were its review's whole body."""
        rows = reviews.assign(
            text=texts,
            text_hash=[hash_text(normalise(text)) for text in texts],
            sentences=pd.Series(map(analyse, texts, reviews["language"]), reviews.index, object),
        )
        return self.method.predict(rows, request)["p_positive"].to_numpy()
