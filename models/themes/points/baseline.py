"""What reviews complained of at the last training, by which a refresh tells what is new."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtrc

from crowdvoice.models.state import Array
from crowdvoice.models.themes.meanings.vectors import POINT_WIDTH
from crowdvoice.models.themes.points.grouping import Centres
from crowdvoice.models.themes.points.opinions import Sample

MOST_REVIEWS = 4000
# Strict, since a group was chosen from very many, and its centre was fitted to the new reviews.
CHANCE = 1e-6


@dataclass(frozen=True)
class Baseline:
    """The `vectors` of the concrete complaints in so many `reviews`."""

    vectors: Array = field(default_factory=lambda: np.empty((0, POINT_WIDTH), np.float16))
    reviews: int = 0

    @classmethod
    def of(cls, sample: Sample) -> "Baseline":
        drawn = sample.reviews.sort_values(["text_hash", "review_id"])["review_id"][:MOST_REVIEWS]
        is_kept = sample.table["review_id"].isin(drawn) & sample.is_concrete & ~sample.is_praise
        return cls(sample.meanings.point[is_kept.to_numpy()].astype(np.float16), len(drawn))

    def have_risen(self, found: Centres, known: Centres, recent: Sample) -> Array:
        """Whether each is commoner in the recent reviews than chance explains."""
        every = known + found
        labels = every.claim(self.vectors.astype(np.float32), np.zeros(len(self.vectors), bool))
        before = np.bincount(labels + 1, minlength=len(every) + 1)[1:]
        now = recent.reviews_of(every.label(recent), len(every))
        share = len(recent.reviews) / (len(recent.reviews) + self.reviews)
        has_risen: Array = bdtrc(now - 1, now + before, share)[len(known) :] <= CHANCE
        return has_risen
