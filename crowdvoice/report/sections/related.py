"""The points that the same reviews make together."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import hypergeom

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped
from crowdvoice.report.sections.groups import FALSE_ALARMS

MOST_RELATED = 6


def made_together(insights: Insights) -> dict[str, list[Record]]:
    """By point: the `other` ones that `both` reviews make too, more often than by chance."""
    points, made = insights.points, insights.made
    columns = pd.Index(points["point_id"]).get_indexer(pd.Index(made["point_id"]))
    shape = len(insights.reviews), len(points)
    table = sparse.csr_array((np.ones(len(made), int), (made["review_id"], columns)), shape)
    pairs = sparse.coo_array(table.T @ table)
    own, other = (points.take(places).reset_index(drop=True) for places in pairs.coords)
    chances = hypergeom.sf(pairs.data - 1, own["out_of"], own["reviews"], other["reviews"])
    tests = points["domain"].value_counts()[own["domain"]].to_numpy()
    rows = own[["point_id"]].assign(other=other["point_id"], both=pairs.data, chance=chances)
    found = rows[(chances * tests <= FALSE_ALARMS) & (rows["point_id"] != rows["other"])]
    ranked = found.sort_values(["chance", "both", "other"], ascending=[True, False, True])
    return grouped(ranked.groupby("point_id").head(MOST_RELATED), "point_id")
