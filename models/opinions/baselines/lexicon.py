"""The baseline: a piece is an opinion if the word lists give it any score but 0."""

import numpy as np
from scipy.special import expit

from crowdvoice.models.nlp.lexicon import SLOPE, token_scores
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.opinions.base import OpinionFinder
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.scores import COLUMNS, NEGATIVE, NONE, POSITIVE
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request


class Lexicon(OpinionFinder):
    def score(self, pieces: Pieces, request: Request) -> Array:
        valences = token_scores(Tokens.of_texts(pieces.texts))
        sureness = expit(SLOPE * np.abs(valences))
        scores = np.zeros((len(pieces), COLUMNS))
        scores[:, NEGATIVE], scores[:, POSITIVE] = sureness * [valences < 0, valences > 0]
        scores[:, NONE] = 1 - scores.sum(axis=1)
        return scores
