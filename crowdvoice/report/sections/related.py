"""The points that the same reviews make together."""

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped
from crowdvoice.report.sections.groups import FALSE_ALARMS
from crowdvoice.trends.significance import chance_of_so_many

MOST_RELATED = 6
PAIRS = """
    SELECT one.point_id, two.point_id AS other, count(*) AS both
    FROM made AS one JOIN made AS two ON one.place = two.place AND one.point_id <> two.point_id
    GROUP BY ALL
"""


def made_together(insights: Insights) -> dict[str, list[Record]]:
    """By point: the `other` ones that `both` reviews make too, more often than by chance."""
    points = insights.points.set_index("point_id")
    pairs = insights.reviews.rows(PAIRS).astype({"point_id": str, "other": str})
    own, other = (points.loc[pairs[x]].reset_index() for x in ("point_id", "other"))
    chances = chance_of_so_many(pairs["both"], own["out_of"], own["reviews"], other["reviews"])
    tests = points["domain"].value_counts()[own["domain"]].to_numpy()
    found = pairs.assign(chance=chances)[chances * tests <= FALSE_ALARMS]
    ranked = found.sort_values(["chance", "both", "other"], ascending=[True, False, True])
    return grouped(ranked.groupby("point_id").head(MOST_RELATED), "point_id")
