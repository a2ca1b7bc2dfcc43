"""The paper's network and its rivals as headline methods. torch is imported on use."""

from typing import ClassVar

import numpy as np
import pandas as pd

from crowdvoice.models.headline.base import Composer
from crowdvoice.models.headline.guard import Proposal
from crowdvoice.models.headline.mmoe.settings import NetworkSettings, PaperSettings, Wiring
from crowdvoice.models.headline.mmoe.words import join_words
from crowdvoice.models.headline.titles import require_titles
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.lexicon import lexicon_scores
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import language_of


class Seq2Seq(Composer):
    """The first of `wirings` writes the headline, and the last tells the sentiment."""

    Settings = NetworkSettings
    wirings: ClassVar[tuple[Wiring, ...]]

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        from crowdvoice.models.headline.mmoe.writer import Writer

        titled = require_titles(labelled)
        self.languages = sorted(set(titled["language"]))
        guesses = pd.Series(lexicon_scores(titled) >= 0, dtype="Int8")
        # As in the paper, a model labels the text where nobody else has.
        if titled["label"].nunique() < 2:
            titled = titled.assign(label=titled["label"].fillna(guesses))
        self.writers = [
            Writer.train(titled, wiring, self._network_settings, 1 / left, context)
            for left, wiring in zip(range(len(self.wirings), 0, -1), self.wirings, strict=True)
        ]
        self.learn_stock(titled, context.request)

    def compose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        """A review in a language that had no titles is left to the guard and the word lists."""
        proposals = [Proposal([], score >= 0) for score in lexicon_scores(reviews).tolist()]
        known = np.flatnonzero(np.isin(language_of(reviews), self.languages))
        written = [writer.write(reviews.iloc[known], request.device) for writer in self.writers]
        spellings = lines.by_review()
        for at, first, last in zip(known, written[0], written[-1], strict=True):
            drafts = [join_words(words, spellings[at]) for words in first.headlines if words]
            proposals[at] = Proposal(drafts, last.is_positive)
        return proposals

    def state(self) -> State:
        state = super().state() | State(values={"languages": self.languages})
        for wiring, writer in zip(self.wirings, self.writers, strict=True):
            state |= writer.state().under(wiring)
        return state

    def restore(self, state: State) -> None:
        from crowdvoice.models.headline.mmoe.writer import Writer

        super().restore(state)
        self.languages = state.values["languages"]
        self.writers = [
            Writer.from_state(state.part(wiring), wiring, self._network_settings)
            for wiring in self.wirings
        ]

    @property
    def _network_settings(self) -> PaperSettings:
        return PaperSettings(**self.settings.model_dump())


class Paper(Seq2Seq):
    """Yang and Che's network: the gates are attention weights."""

    Settings = PaperSettings
    wirings = ("attention",)


class PlainMixture(Seq2Seq):
    """MMoE (Ma and others, 2018): each task mixes all experts by a softmax of the input."""

    wirings = ("mixture",)


class SingleTasks(Seq2Seq):
    """Two networks that share nothing."""

    wirings = ("summary", "sentiment")
