"""A clause's own sentiment: sentiment's adapter on clauses, with its review's stars to break ties."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from crowdvoice.models.encoders.encoder import Encoder
from crowdvoice.models.sentiment.adapted.adapter import Adapter, fit_adapter
from crowdvoice.models.sentiment.lexicon import lexicon_probabilities
from crowdvoice.models.sentiment.rows import distinct, in_turns
from crowdvoice.models.state import Array
from crowdvoice.models.training import Request

MAX_CLAUSES = 6000
# The log odds that a review's tone adds at its strongest: a clause that says little follows it.
TONE_WEIGHT = 1.5
# Only the clauses of reviews this one-sided are taken to share their verdict.
ONE_SIDED = 0.75
RATED = "rated reviews"


@dataclass(frozen=True)
class ClausePolarity:
    """Its methods take `as_rows` of clauses, with their `domain`, `tone` and `is_rated`."""

    encoder: Encoder
    adapter: Adapter

    @classmethod
    def fit(
        cls, language: str, rows: pd.DataFrame, encoder: Encoder, request: Request
    ) -> "ClausePolarity":
        sample = in_turns(distinct(rows.assign(review_id="")), ["domain"], MAX_CLAUSES)
        rated = sample[sample["is_rated"] & (sample["tone"].abs() >= ONE_SIDED)]
        labelled = rated.assign(domain=RATED, label=rated["tone"] > 0)
        return cls(encoder, fit_adapter(language, labelled, sample, encoder, request))

    def probabilities(self, rows: pd.DataFrame, request: Request) -> Array:
        own = self.adapter.probabilities(rows, self.encoder.encode(rows, request))
        return np.asarray(expit(logit(own) + TONE_WEIGHT * rows["tone"].to_numpy(float)))


def with_tones(reviews: pd.DataFrame) -> pd.DataFrame:
    """Each review's `tone` from -1 to 1: by its stars or label, or else by its polar words."""
    stars = (2 * (reviews["rating"] - 1) / (reviews["rating_max"] - 1) - 1).clip(-1, 1)
    given = stars.fillna(2 * reviews["label"].astype(float) - 1)
    worded = (
        pd.Series(lexicon_probabilities(reviews[given.isna()]), given.index[given.isna()]) - 0.5
    )
    return reviews.assign(tone=given.fillna(worded), is_rated=given.notna())
