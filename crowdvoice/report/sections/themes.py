"""The themes of a domain or an item, each with its counts and its best quotes."""

from collections.abc import Collection

import pandas as pd

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.report.sections.quotes import QUOTE_COLUMNS
from crowdvoice.trends.batches import taken


def describe_themes(
    insights: Insights, quotes: pd.DataFrame, scope: str, shown: Collection[str]
) -> dict[str, list[Record]]:
    """By "domain" or by "item", for those shown: its themes, the most complained of first."""
    key = [scope, "theme_id", "sentiment"]
    firsts = quotes[quotes[scope].isin(shown)].drop_duplicates(key)
    keys = firsts[key].itertuples(index=False, name=None)
    best = dict(zip(keys, records(firsts[QUOTE_COLUMNS]), strict=True))
    counts = insights.analysed.among(scope, shown).count(taken, [scope])
    order = ["negative", "reviews", "theme_id"]
    themes = grouped(counts.sort_values(order, ascending=[False, False, True]), scope)
    for name, own in themes.items():
        for theme in own:
            for side in ("negative", "positive"):
                theme[f"{side}_quote"] = best.get((name, theme["theme_id"], side))
    return themes
