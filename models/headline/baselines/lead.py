"""The baseline: the review's first words, with the word lists' sentiment."""

import pandas as pd

from crowdvoice.models.headline.base import Headliner
from crowdvoice.models.headline.guard import Proposal, first_words
from crowdvoice.models.nlp.lexicon import lexicon_scores
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.training.context import Request

WORDS = 10


class Lead(Headliner):
    def propose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        found = zip(first_words(lines, WORDS), lexicon_scores(reviews).tolist(), strict=True)
        return [Proposal([draft], score >= 0) for draft, score in found]
