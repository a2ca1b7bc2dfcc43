"""What the other capabilities read from the table of opinions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crowdvoice.core.ids import are_among, places_of
from crowdvoice.models.state import Array

OPINIONS = "opinions"
# From these log odds on, opinions gave development reviews their side as well as a method did.
DECISIVE_ODDS = 2.0
# A logistic regression on the stars of development reviews gave these, with both sides weighing
# the same. `DOUBT` is added to the sum of each side's probabilities.
DOUBT, SLOPE, BIAS = 0.3, 1.85, 0.2
# Sums of whole numbers are exact, so that no span's result depends on the other rows.
_PARTS = 1000


class Tone(NamedTuple):
    """For each span: the mean probabilities of its opinions, and the share that they cover."""

    negative: Array
    positive: Array
    covered: Array

    @property
    def valence(self) -> Array:
        """From -1 to 1."""
        valence: Array = (self.positive - self.negative) * self.covered
        return valence


def review_log_odds(reviews: pd.DataFrame, upstream: Mapping[str, pd.DataFrame]) -> Array:
    """That each review's text is positive, were half of all reviews so. NaN with no opinion."""
    opinions, ids = upstream[OPINIONS], reviews["review_id"]
    # An opinion of a title, or of another review, goes to a last place that is dropped.
    places = places_of(opinions["review_id"], ids)
    places = np.where((opinions["field"] == "text") & (places >= 0), places, len(ids))
    firsts = places_of(ids, ids)
    count, negative, positive = (
        np.bincount(places, each, len(ids) + 1)[firsts]
        for each in (None, opinions["p_negative"], opinions["p_positive"])
    )
    log_odds = SLOPE * np.log((positive + DOUBT) / (negative + DOUBT)) + BIAS
    return np.where(count > 0, log_odds, np.nan)


def summaries_of(reviews: pd.DataFrame, upstream: Mapping[str, pd.DataFrame]) -> Array:
    """For each review and side: the total, strongest, first, last and mean of its opinions."""
    opinions = upstream[OPINIONS]
    is_own = are_among(opinions["review_id"], reviews["review_id"]) & (opinions["field"] == "text")
    sides = opinions.loc[is_own, ["review_id", "p_negative", "p_positive"]].groupby("review_id")
    totals = (sides.sum() / DOUBT).apply(np.log1p)
    figures = pd.concat([totals, sides.max(), sides.first(), sides.last(), sides.mean()], axis=1)
    summaries: Array = figures.reindex(reviews["review_id"]).fillna(0).to_numpy(np.float32)
    return summaries


def tones_of(spans: pd.DataFrame, upstream: Mapping[str, pd.DataFrame]) -> Tone:
    """`spans` has `review_id`, `field`, `start` and `end`."""
    ids, opinions = spans["review_id"].unique(), upstream[OPINIONS]
    opinions = opinions[are_among(opinions["review_id"], ids)]
    starts, ends = _on_one_line(opinions, ids)
    order = starts.argsort()
    # A first opinion of no length stands before all, so that every place has one before it.
    starts, sizes = np.append(-1, starts[order]), np.append(0, (ends - starts)[order])
    shares = (opinions[["p_negative", "p_positive"]].to_numpy(float)[order] * _PARTS).round()
    heights = np.pad(np.c_[shares, np.full(len(order), _PARTS)], ((1, 0), (0, 0))).astype(np.int64)
    before = (heights * sizes[:, None]).cumsum(axis=0) - heights * sizes[:, None]

    def area_up_to(places: Array) -> Array:
        at = np.searchsorted(starts, places, "right") - 1
        area: Array = before[at] + heights[at] * np.minimum(places - starts[at], sizes[at])[:, None]
        return area

    first, end = _on_one_line(spans, ids)
    negative, positive, whole = (area_up_to(end) - area_up_to(first)).T
    covered = whole / _PARTS / np.maximum(end - first, 1)
    return Tone(negative / whole.clip(min=1), positive / whole.clip(min=1), covered)


def _on_one_line(spans: pd.DataFrame, ids: Any) -> tuple[Array, Array]:
    """Starts and ends, as if all the fields of all the reviews stood far apart on one line."""
    review = places_of(spans["review_id"], ids)
    shift = (2 * review + (spans["field"] == "text").to_numpy(bool)) << 32
    return shift + spans["start"].to_numpy(np.int64), shift + spans["end"].to_numpy(np.int64)
