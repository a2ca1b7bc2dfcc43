"""Our method: built-in subjects and the domain's own nouns, grouped and judged by an encoder."""

from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd

from crowdvoice.config.section import Section
from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.models.encoders.encoder import StaticEncoder, choose_encoder, restore_encoder
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.subjects import BuiltIn, built_in
from crowdvoice.models.state import Array, State
from crowdvoice.models.themes.base import ThemeFinder
from crowdvoice.models.themes.discovery import Discovery, TrainingText
from crowdvoice.models.themes.noun_statistics import NounStatistics
from crowdvoice.models.themes.polarity import fit_judge, judge_by_words, judge_encoded
from crowdvoice.models.themes.theme import DomainThemes, Theme
from crowdvoice.models.training.context import Context, Request

# An encoding takes kilobytes until it is judged.
CLAUSES_AT_ONCE = 10_000


class SubjectSettings(Section):
    """Our method."""

    built_in: bool = True
    """Start from the built-in subjects, such as price and battery life."""


class Subjects(ThemeFinder):
    Settings = SubjectSettings

    def discovery(
        self, language: str, text: TrainingText, statistics: NounStatistics, context: Context
    ) -> Discovery:
        encoder = self.encoders[language]

        def embed(clauses: pd.DataFrame) -> Array:
            return encoder.topics(encoder.encode(clauses, context.request))

        known = built_in(language) if self.settings.built_in else BuiltIn({}, {})
        # Word vectors from a few reviews make any two nouns that fill the same slot twins.
        return Discovery(text, statistics, known, embed, not isinstance(encoder, StaticEncoder))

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
        self.judges = {
            language: fit_judge(language, encoder, context.request)
            for language, encoder in self.encoders.items()
            if not isinstance(encoder, StaticEncoder) and (unlabelled["language"] == language).any()
        }

    def judge(self, mentions: pd.DataFrame, request: Request) -> Array:
        verdicts = np.empty((len(mentions), 2))
        for language in SUPPORTED_LANGUAGES:
            places = np.flatnonzero(mentions["language"] == language)
            for start in range(0, len(places), CLAUSES_AT_ONCE):
                at = places[start : start + CLAUSES_AT_ONCE]
                verdicts[at] = self._judge_in(language, mentions.iloc[at], request)
        return verdicts

    def _judge_in(self, language: str, mentions: pd.DataFrame, request: Request) -> Array:
        encoder = self.encoders.get(language)
        if encoder is None or isinstance(encoder, StaticEncoder):
            return judge_by_words(mentions)
        if language not in self.judges:
            self.judges[language] = fit_judge(language, encoder, request)
        return judge_encoded(mentions, encoder.encode(mentions, request), self.judges[language])

    def state(self) -> State:
        state = super().state() | State(self.judges).under("judges")
        for language, encoder in self.encoders.items():
            if not isinstance(encoder, StaticEncoder):
                state |= encoder.state().under(language)
        return state

    def restore(self, state: State) -> None:
        """Word vectors serve only to group terms, so they are not kept."""
        super().restore(state)
        saved = (each for each in SUPPORTED_LANGUAGES if each in state.values)
        self.encoders = {each: restore_encoder(state.part(each)) for each in saved}
        self.judges = state.part("judges").arrays


@cache
def _built_in_themes() -> DomainThemes:
    terms = defaultdict(list)
    for language in SUPPORTED_LANGUAGES:
        for term, subject in built_in(language).sure.items():
            terms[subject].append(term)
    themes = [Theme(key=name, name=name, terms=each) for name, each in terms.items()]
    return DomainThemes(themes=themes)
