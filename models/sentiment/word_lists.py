"""Counting polar words: the one method that needs neither labels nor a download."""

import pandas as pd

from crowdvoice.models.nlp.lexicon import lexicon_probabilities
from crowdvoice.models.sentiment.base import PolarityMethod
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request


class Lexicon(PolarityMethod):
    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        return lexicon_probabilities(reviews)
