"""The paper's network as a headline method. torch is imported on use."""

import re
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from crowdvoice.core.language import HAN
from crowdvoice.core.text import PUNCTUATION
from crowdvoice.models.headline.base import AbstractiveHeadliner
from crowdvoice.models.headline.guard import Proposal
from crowdvoice.models.headline.paper.settings import Architecture, NetworkSettings, PaperSettings
from crowdvoice.models.headline.titles import require_titles
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.lexicon import lexicon_scores
from crowdvoice.models.nlp.lines import Line, Lines, as_title
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import language_of

_SPACE_BY_HAN = re.compile(f" (?=[{HAN}])|(?<=[{HAN}]) ")


class Seq2Seq(AbstractiveHeadliner):
    """The first of `architectures` writes the headline, and the last tells the sentiment."""

    Settings = NetworkSettings
    architectures: ClassVar[tuple[Architecture, ...]]

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        from crowdvoice.models.headline.paper.summariser import Summariser

        titled = require_titles(labelled)
        self.languages = sorted(set(titled["language"]))
        guesses = pd.Series(lexicon_scores(titled) >= 0, dtype="Int8")
        # As in the paper, a model labels the text where nobody else has.
        if titled["label"].nunique() < 2:
            titled = titled.assign(label=titled["label"].fillna(guesses))
        self.summarisers = [
            Summariser.train(titled, architecture, self._network_settings, 1 / left, context)
            for left, architecture in zip(
                range(len(self.architectures), 0, -1), self.architectures, strict=True
            )
        ]
        self.learn_stock(titled, context.request)

    def compose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        """A review in a language that had no titles is left to the guard and the word lists."""
        proposals = [Proposal([], score >= 0) for score in lexicon_scores(reviews).tolist()]
        known = np.flatnonzero(np.isin(language_of(reviews), self.languages))
        written = [
            summariser.write(reviews.iloc[known], request.device) for summariser in self.summarisers
        ]
        spellings = lines.by_review()
        for at, first, last in zip(known, written[0], written[-1], strict=True):
            drafts = [join_words(words, spellings[at]) for words in first.headlines if words]
            proposals[at] = Proposal(drafts, last.is_positive)
        return proposals

    def state(self) -> State:
        state = super().state() | State(values={"languages": self.languages})
        for architecture, summariser in zip(self.architectures, self.summarisers, strict=True):
            state |= summariser.state().under(architecture)
        return state

    def restore(self, state: State) -> None:
        from crowdvoice.models.headline.paper.summariser import Summariser

        super().restore(state)
        self.languages = state.values["languages"]
        self.summarisers = [
            Summariser.from_state(state.part(architecture), architecture, self._network_settings)
            for architecture in self.architectures
        ]

    @property
    def _network_settings(self) -> PaperSettings:
        return PaperSettings(**self.settings.model_dump())


class Paper(Seq2Seq):
    """Yang and Che's network: the gates are attention weights."""

    Settings = PaperSettings
    architectures = ("attention",)


def join_words(words: Sequence[str], lines: Sequence[Line]) -> str:
    """Lower-case words as a headline. A name keeps the capitals that the review gives it."""
    spellings = {
        line.tokens[at]: line.quote(at, at + 1)
        for line in lines
        for at in range(1, len(line.tokens))
        if line.tags[at - 1] != PUNCTUATION
    }
    spelled = (spellings.get(word, "I" if word == "i" else word) for word in words)
    return as_title(_SPACE_BY_HAN.sub("", " ".join(spelled)))
