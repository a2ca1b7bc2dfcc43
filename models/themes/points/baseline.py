"""What reviews complained of at the last training, by which a refresh tells what is new."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtrc

from crowdvoice.models.state import Array
from crowdvoice.models.themes.meanings.vectors import POINT_WIDTH
from crowdvoice.models.themes.points.grouping import MEMBER_COSINE, Centres, nearest
from crowdvoice.models.themes.points.opinions import Sample

# A domain with under the least has no baseline, which would show too little.
LEAST_REVIEWS, MOST_REVIEWS = 1000, 4000
# Strict, since a group was chosen from very many, and its centre was fitted to the new reviews.
CHANCE = 1e-6


@dataclass(frozen=True)
class Baseline:
    """The `vectors` of the concrete complaints in so many `reviews`."""

    vectors: Array = field(default_factory=lambda: np.empty((0, POINT_WIDTH), np.float16))
    reviews: int = 0

    @classmethod
    def of(cls, sample: Sample) -> "Baseline":
        if len(sample.reviews) < LEAST_REVIEWS:
            return cls()
        drawn = sample.reviews.sort_values(["text_hash", "review_id"])["review_id"][:MOST_REVIEWS]
        is_kept = sample.table["review_id"].isin(drawn) & sample.is_concrete & ~sample.is_praise
        return cls(sample.meanings.point[is_kept.to_numpy()].astype(np.float16), len(drawn))

    def have_risen(self, found: Centres, known: Centres, recent: Sample) -> Array:
        """Whether each is commoner in the recent reviews than chance explains.

        Any other can wait for a retraining, and would have the whole store scored again.
        """
        if not self.reviews:
            return np.ones(len(found), bool)
        every = known + found
        cosines = every.cosines(self.vectors.astype(np.float32), np.zeros(len(self.vectors), bool))
        before = np.bincount(nearest(cosines, MEMBER_COSINE) + 1, minlength=len(every) + 1)[1:]
        now = recent.reviews_of(every.label(recent), len(every))
        share = len(recent.reviews) / (len(recent.reviews) + self.reviews)
        has_risen: Array = bdtrc(now - 1, now + before, share)[len(known) :] <= CHANCE
        return has_risen
