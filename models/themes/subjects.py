"""Our method: built-in subjects and the domain's own nouns, grouped and judged by an encoder."""

from collections import defaultdict
from functools import cache
from math import ceil

import numpy as np
import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.section import Section
from crowdvoice.models.encoders.encoder import PretrainedEncoder, choose_encoder, restore_encoder
from crowdvoice.models.interface import Method
from crowdvoice.models.state import Array, State
from crowdvoice.models.themes.census import Census
from crowdvoice.models.themes.clauses import Clause, as_rows
from crowdvoice.models.themes.discovery import Discovery, Reading
from crowdvoice.models.themes.nouns import Nouns
from crowdvoice.models.themes.phrases import BuiltIn, built_in
from crowdvoice.models.themes.polarity import fit_judge, judge_by_words, judge_encoded
from crowdvoice.models.themes.theme import DomainThemes, Theme
from crowdvoice.models.training import Context, Request

# An encoding takes kilobytes until it is judged.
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
        # Word vectors from a few reviews make any two nouns that fill the same slot twins.
        return Discovery(readings, census, known, embed, isinstance(encoder, PretrainedEncoder))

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
            if isinstance(encoder, PretrainedEncoder) and (unlabelled["language"] == language).any()
        }

    def judge(self, mentions: pd.DataFrame, request: Request) -> Array:
        verdicts = judge_by_words(mentions)
        for language, encoder in self.encoders.items():
            places = np.flatnonzero(mentions["language"] == language)
            if isinstance(encoder, PretrainedEncoder) and len(places):
                if language not in self.judges:
                    self.judges[language] = fit_judge(language, encoder, request)
                for at in np.array_split(places, ceil(len(places) / CLAUSES_AT_ONCE)):
                    rows = mentions.iloc[at]
                    verdicts[at] = judge_encoded(
                        rows, encoder.encode(rows, request), self.judges[language]
                    )
        return verdicts

    def state(self) -> State:
        state = super().state() | State(self.judges).under("judges")
        for language, encoder in self.encoders.items():
            if isinstance(encoder, PretrainedEncoder):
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
