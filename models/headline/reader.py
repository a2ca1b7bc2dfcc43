"""A sentiment method inside a headline method. It reads the review, and then each draft."""

from dataclasses import dataclass
from typing import Literal, cast

import numpy as np
import pandas as pd
from scipy.special import logit

from crowdvoice.core.hashing import hash_text
from crowdvoice.core.section import Section
from crowdvoice.core.text import analyse, normalise
from crowdvoice.models.headline.guard import Proposal
from crowdvoice.models.model import fit_model
from crowdvoice.models.sentiment.base import PolarityMethod
from crowdvoice.models.sentiment.capability import Sentiment
from crowdvoice.models.state import Array, State
from crowdvoice.models.training import Context, Request

# Log odds past these, about a thousand to one, tell nothing more.
MAX_ODDS = 7.0

# One review's drafts, best first, each with its merit in log odds.
Drafts = dict[str, float]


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
        self, reviews: pd.DataFrame, drafts: list[Drafts], positives: list[bool], request: Request
    ) -> list[Proposal]:
        """Adds to each draft's merit the log odds that it has its review's sentiment.

        Drafts are read in order, and only while they could still come first.
        """
        texts, merits = [list(own) for own in drafts], [list(own.values()) for own in drafts]
        totals = np.full((len(drafts), max(map(len, drafts), default=0)), -np.inf)
        for turn in range(totals.shape[1]):
            to_beat = totals.max(axis=1) - MAX_ODDS
            in_doubt = (at for at, own in enumerate(merits) if len(own) > max(turn, 1))
            if places := [at for at in in_doubt if merits[at][turn] > to_beat[at]]:
                read = self._read(reviews.iloc[places], [texts[at][turn] for at in places], request)
                odds = logit(read).clip(-MAX_ODDS, MAX_ODDS)
                odds *= np.where(np.take(positives, places), 1, -1)
                totals[places, turn] = odds + [merits[at][turn] for at in places]
        return [
            Proposal([own[at] for at in np.argsort(-found[: len(own)], kind="stable")], is_positive)
            for own, found, is_positive in zip(texts, totals, positives, strict=True)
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
