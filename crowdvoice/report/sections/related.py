"""The points that the same reviews make together."""

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped
from crowdvoice.report.sections.groups import FALSE_ALARMS
from crowdvoice.trends.batches import made
from crowdvoice.trends.significance import chance_of_so_many

MOST_RELATED = 6


def made_together(insights: Insights) -> dict[str, list[Record]]:
    """By point: the `other` ones that `both` reviews make too, more often than by chance."""
    points = insights.points
    ids = pd.Index(points["point_id"])
    pairs = sparse.coo_array(sum(_pairs(made(batch), ids) for batch in insights.batches))
    own, other = (points.take(places).reset_index(drop=True) for places in pairs.coords)
    chances = chance_of_so_many(pairs.data, own["out_of"], own["reviews"], other["reviews"])
    tests = points["domain"].value_counts()[own["domain"]].to_numpy()
    rows = own[["point_id"]].assign(other=other["point_id"], both=pairs.data, chance=chances)
    found = rows[(chances * tests <= FALSE_ALARMS) & (rows["point_id"] != rows["other"])]
    ranked = found.sort_values(["chance", "both", "other"], ascending=[True, False, True])
    return grouped(ranked.groupby("point_id").head(MOST_RELATED), "point_id")


def _pairs(stances: pd.DataFrame, ids: pd.Index) -> sparse.csr_array:
    """How many reviews make both of each two points."""
    rows, reviews = pd.factorize(stances["review_id"])
    cells = rows, ids.get_indexer(pd.Index(stances["point_id"]))
    table = sparse.csr_array((np.ones(len(rows), int), cells), (len(reviews), len(ids)))
    return sparse.csr_array(table.T @ table)
