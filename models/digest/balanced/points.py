"""Which of an item's main points each sentence makes."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.models.digest.sentences import Sentences
from crowdvoice.models.state import Array

THEMES = "themes"
# A main point is one of the commonest of its side, and so many of the item's sentences make it.
POINTS_A_SIDE, MIN_SENTENCES = 5, 4


@dataclass(frozen=True)
class PointsMade:
    """`fits` has a row for each sentence and a column for each point, which it makes so well."""

    fits: sparse.csr_array
    is_complaint: Array

    @classmethod
    def of(cls, sentences: Sentences, upstream: Mapping[str, pd.DataFrame]) -> "PointsMade":
        """Where a mention has no point, its theme stands in."""
        spans = sentences.as_spans().reset_index(names="row")[["review_id", "start", "row"]]
        mentions = upstream[THEMES].query("field == 'text'").astype({"start": spans["start"].dtype})
        mentions, ordered = mentions.sort_values("start"), spans.sort_values("start")
        found = pd.merge_asof(mentions, ordered, on="start", by="review_id").dropna(subset="row")
        found["point"] = found["point_id"].fillna(found["theme_id"] + found["sentiment"])
        found = found.sort_values("quotability").drop_duplicates(["row", "point"], keep="last")
        columns, points = pd.factorize(found["point"], sort=True)
        is_complaint = np.zeros(len(points), bool)
        is_complaint[columns] = found["sentiment"] == "negative"
        cells = (
            found["quotability"].fillna(1).to_numpy(float),
            (found["row"].to_numpy(int), columns),
        )
        return cls(sparse.csr_array(cells, (len(spans), len(points))), is_complaint)

    def main(self, rows: Array) -> Array:
        """For these sentences, a column a point: its count over that of its side's commonest."""
        own = self.fits[rows]
        counts, columns = np.bincount(own.indices, minlength=len(self.is_complaint)), []
        for side in (self.is_complaint, ~self.is_complaint):
            common = np.flatnonzero(side & (counts >= MIN_SENTENCES))
            for point in common[np.argsort(-counts[common], kind="stable")[:POINTS_A_SIDE]]:
                # Only the better half of the sentences that make it may stand for it.
                fits = own[:, [point]].toarray().ravel()
                is_good = fits >= np.median(fits[fits > 0])
                columns.append(is_good * counts[point] / counts[common].max())
        return np.array(columns).reshape(-1, len(rows)).T
