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
# Only the better half of the sentences that make a point may stand for it, and at most so many.
MOST_MAKERS = 15


@dataclass(frozen=True)
class PointsMade:
    """`fits` says how well each sentence (a row) makes each point (a column)."""

    fits: sparse.csr_array
    is_complaint: Array

    @classmethod
    def of(cls, sentences: Sentences, upstream: Mapping[str, pd.DataFrame]) -> "PointsMade":
        """With a method that finds no points, and so gives no `quotability`, themes stand in."""
        spans = sentences.as_spans().reset_index(names="row")[["review_id", "start", "row"]]
        mentions = upstream[THEMES].query("field == 'text'").astype({"start": spans["start"].dtype})
        mentions, ordered = mentions.sort_values("start"), spans.sort_values("start")
        found = pd.merge_asof(mentions, ordered, on="start", by="review_id").dropna(subset="row")
        themes = found["theme_id"] + found["sentiment"]
        found["point"] = found["point_id"].mask(found["quotability"].isna(), themes)
        found = found.dropna(subset="point")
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
        """By sentence and main point: 0, or the point's count over that of its side's commonest."""
        own = self.fits[rows].tocoo()
        counts, columns = np.bincount(own.col, minlength=len(self.is_complaint)), []
        for side in (self.is_complaint, ~self.is_complaint):
            common = np.flatnonzero(side & (counts >= MIN_SENTENCES))
            for point in common[np.argsort(-counts[common], kind="stable")[:POINTS_A_SIDE]]:
                fits = np.bincount(own.row, own.data * (own.col == point), len(rows))
                is_good = fits >= np.sort(fits)[-min((counts[point] + 1) // 2, MOST_MAKERS)]
                columns.append(is_good * counts[point] / counts[common].max())
        return np.array(columns).reshape(-1, len(rows)).T
