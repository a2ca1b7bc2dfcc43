"""The baseline: each common judged noun is a theme of its own."""

from crowdvoice.models.nlp.subjects import BuiltIn
from crowdvoice.models.themes.base import ThemeFinder
from crowdvoice.models.themes.discovery import Discovery, TrainingText
from crowdvoice.models.themes.noun_statistics import NounStatistics
from crowdvoice.models.training.context import Context


class Nouns(ThemeFinder):
    def discovery(
        self, language: str, text: TrainingText, statistics: NounStatistics, context: Context
    ) -> Discovery:
        return Discovery(text, statistics, BuiltIn({}, {}), embed=None)
