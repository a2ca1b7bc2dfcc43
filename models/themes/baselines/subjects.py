"""Built-in subjects and the domain's own nouns, grouped by an encoder."""

from collections import defaultdict
from functools import cache

import pandas as pd

from crowdvoice.config.section import Section
from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.models.encoders.encoder import StaticEncoder, choose_encoder
from crowdvoice.models.nlp.subjects import BuiltIn, built_in
from crowdvoice.models.state import Array
from crowdvoice.models.themes.baselines.base import ThemeFinder
from crowdvoice.models.themes.baselines.discovery import Discovery, TrainingText
from crowdvoice.models.themes.baselines.noun_statistics import NounStatistics
from crowdvoice.models.themes.baselines.theme import DomainThemes, Theme
from crowdvoice.models.training.context import Context


class SubjectSettings(Section):
    """Themes from a list of subjects, with no points."""

    built_in: bool = True
    """Start from the built-in subjects, such as price and battery life."""


class Subjects(ThemeFinder):
    Settings = SubjectSettings

    def discovery(
        self, language: str, text: TrainingText, statistics: NounStatistics, context: Context
    ) -> Discovery:
        encoder = choose_encoder(context, language)

        def embed(clauses: pd.DataFrame) -> Array:
            return encoder.topics(encoder.encode(clauses, context.request))

        known = built_in(language) if self.settings.built_in else BuiltIn({}, {})
        # Word vectors from a few reviews make any two nouns that fill the same slot twins.
        return Discovery(text, statistics, known, embed, not isinstance(encoder, StaticEncoder))

    def themes_of(self, domain: str) -> DomainThemes:
        """A domain that training never saw gets the built-in subjects."""
        return self.domains.get(domain) or _built_in_themes()


@cache
def _built_in_themes() -> DomainThemes:
    terms = defaultdict(list)
    for language in SUPPORTED_LANGUAGES:
        for term, subject in built_in(language).sure.items():
            terms[subject].append(term)
    themes = [Theme(key=name, name=name, terms=each) for name, each in terms.items()]
    return DomainThemes(themes=themes)
