"""Our method: built-in subjects and the domain's own nouns, grouped and judged by an encoder."""

from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.section import Section
from crowdvoice.models.encoders.encoder import choose_encoder, restore_encoder
from crowdvoice.models.interface import Method
from crowdvoice.models.sentiment.adapted.adapter import Adapter
from crowdvoice.models.sentiment.rows import distinct, in_turns
from crowdvoice.models.state import Array, State
from crowdvoice.models.themes.census import Census
from crowdvoice.models.themes.clauses import Clause, as_rows
from crowdvoice.models.themes.discovery import Discovery, Reading
from crowdvoice.models.themes.mentions import find_mentions
from crowdvoice.models.themes.nouns import Nouns
from crowdvoice.models.themes.options import ThemeSettings
from crowdvoice.models.themes.phrases import BuiltIn, built_in
from crowdvoice.models.themes.polarity import ClausePolarity
from crowdvoice.models.themes.theme import DomainThemes, Theme
from crowdvoice.models.training import Context, Request

# The clauses that teach polarity come from this many reviews; domains take turns.
MAX_POLARITY_REVIEWS = 4000
# A clause's row has tens of kilobytes until it is scored.
CLAUSES_AT_ONCE = 10_000


class SubjectSettings(Section):
    """Our method."""

    built_in: bool = True
    """Start from the built-in subjects, such as price and battery life."""


class Subjects(Nouns):
    Settings = SubjectSettings

    def discovery(
        self, language: str, readings: list[Reading], census: Census, context: Context
    ) -> Discovery:
        encoder = self.encoders[language]

        def embed(clauses: list[Clause]) -> Array:
            return encoder.topics(encoder.encode(as_rows(clauses), context.request))

        known = built_in(language) if self.settings.built_in else BuiltIn({}, {})
        return Discovery(readings, census, known, embed)

    def themes_of(self, domain: str) -> DomainThemes:
        """A domain that training never saw gets the built-in subjects."""
        return self.domains.get(domain) or _built_in_themes()

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.encoders = {each: choose_encoder(context, each) for each in SUPPORTED_LANGUAGES}
        super().fit(labelled, unlabelled, context, previous)
        sample = in_turns(distinct(unlabelled), ["domain"], MAX_POLARITY_REVIEWS)
        # With the default settings, so that hiding one theme changes no other's sentiment.
        mentions = find_mentions(sample, self.themes_of, ThemeSettings())
        self.polarities = {
            str(language): self._fit_polarity(str(language), rows, context.request)
            for language, rows in mentions.groupby("language")
        }

    def probabilities(self, mentions: pd.DataFrame, request: Request) -> Array:
        probabilities = np.zeros(len(mentions))
        for name, places in mentions.groupby("language").indices.items():
            polarity = self.polarities.get(str(name)) or self._fit_polarity(
                str(name), mentions[:0], request
            )
            for start in range(0, len(places), CLAUSES_AT_ONCE):
                at = places[start : start + CLAUSES_AT_ONCE]
                probabilities[at] = polarity.probabilities(mentions.iloc[at], request)
        return probabilities

    def state(self) -> State:
        state = super().state() | State(values={"languages": list(self.polarities)})
        for language, encoder in self.encoders.items():
            state |= encoder.state().under(f"{language} encoder")
        for language, polarity in self.polarities.items():
            state |= polarity.adapter.state().under(language)
        return state

    def restore(self, state: State) -> None:
        super().restore(state)
        self.encoders = {
            each: restore_encoder(state.part(f"{each} encoder")) for each in SUPPORTED_LANGUAGES
        }
        self.polarities = {
            each: ClausePolarity(self.encoders[each], Adapter.from_state(state.part(each)))
            for each in state.values["languages"]
        }

    def _fit_polarity(self, language: str, rows: pd.DataFrame, request: Request) -> ClausePolarity:
        return ClausePolarity.fit(language, rows, self.encoders[language], request)


@cache
def _built_in_themes() -> DomainThemes:
    terms = defaultdict(list)
    for language in SUPPORTED_LANGUAGES:
        for term, subject in built_in(language).sure.items():
            terms[subject].append(term)
    themes = [Theme(key=name, name=name, terms=each) for name, each in terms.items()]
    return DomainThemes(themes=themes)
