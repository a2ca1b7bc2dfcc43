"""The themes of a domain or an item, each with its counts and with its points or a quote."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import pandas as pd

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.report.sections.points import KINDS
from crowdvoice.report.sections.quotes import QUOTE_COLUMNS, SIDE, rank_quotes
from crowdvoice.trends.reviews import TAKEN


def list_themes(insights: Insights, scope: str, shown: Collection[str]) -> dict[str, list[Record]]:
    """By "domain" or by "item", for those shown: its themes, the most complained of first."""
    counts = insights.analysed.among(scope, shown).count(TAKEN, [scope])
    order = ["negative", "reviews", "theme_id"]
    return grouped(counts.sort_values(order, ascending=[False, False, True]), scope)


def with_points(themes: list[Record], points: Record) -> list[Record]:
    """Both are of one domain or item, and `points` are by kind."""
    by_theme: dict[str, list[Record]] = {each["theme_id"]: [] for each in themes}
    for point in (x for kind in KINDS for x in points.get(kind, [])):
        by_theme[point["theme_id"]].append(point)
    return [theme | {"points": by_theme[theme["theme_id"]]} for theme in themes]


class _Bare(NamedTuple):
    """A theme that lists no point, in a domain or an item, with the quote that it needs."""

    scope: str
    theme: Record
    wanted: Record


def add_quotes(insights: Insights, groups: Mapping[str, list[Record]]) -> None:
    """Each theme that lists no point gets a `quote`, which is a complaint if it has any."""
    bare = [
        _Bare(scope, theme, {"domain": group["domain"], "item": group.get("item")} | _side(theme))
        for scope, own in groups.items()
        for group in own
        for theme in group["themes"]
        if not theme["points"]
    ]
    if not bare:
        return
    quotes = rank_quotes(insights, pd.DataFrame(each.wanted for each in bare))
    best = {}
    for scope in groups:
        firsts = quotes.drop_duplicates([scope, *SIDE])
        keys = firsts[[scope, *SIDE]].itertuples(index=False, name=None)
        best[scope] = dict(zip(keys, records(firsts[QUOTE_COLUMNS]), strict=True))
    for scope, theme, wanted in bare:
        theme["quote"] = best[scope].get(tuple(wanted[name] for name in (scope, *SIDE)))


def _side(theme: Record) -> Record:
    sentiment = "negative" if theme["negative"] else "positive"
    return {"theme_id": theme["theme_id"], "sentiment": sentiment}
