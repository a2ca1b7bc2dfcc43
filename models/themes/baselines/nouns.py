"""The baseline: each common judged noun is a theme of its own."""

from crowdvoice.models.nlp.subjects import BuiltIn
from crowdvoice.models.themes.baselines.base import ThemeFinder
from crowdvoice.models.themes.baselines.discovery import Discovery, TrainingText
from crowdvoice.models.themes.baselines.noun_statistics import NounStatistics
from crowdvoice.models.training.context import Context


class Nouns(ThemeFinder):
    def discovery(
        self, language: str, text: TrainingText, statistics: NounStatistics, context: Context
    ) -> Discovery:
        return Discovery(text, statistics, BuiltIn({}, {}), embed=None)
