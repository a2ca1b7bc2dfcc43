"""The baseline: the review's first words, with the word lists' sentiment."""

import pandas as pd

from crowdvoice.models.headline.base import Headliner
from crowdvoice.models.headline.guard import Proposal, first_words
from crowdvoice.models.headline.wording import Line
from crowdvoice.models.sentiment.lexicon import lexicon_scores
from crowdvoice.models.training import Request

WORDS = 10


class Lead(Headliner):
    def propose(
        self, reviews: pd.DataFrame, lines: list[list[Line]], request: Request
    ) -> list[Proposal]:
        scores = lexicon_scores(reviews).tolist()
        return [
            Proposal([first_words(own[0], WORDS)], score >= 0)
            for own, score in zip(lines, scores, strict=True)
        ]
