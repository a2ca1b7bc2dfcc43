"""The points of a domain or an item as the pages show them: count, cost, trend and quotes."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from crowdvoice.core.ragged import Array
from crowdvoice.core.text import split_words
from crowdvoice.report.insights import Insights
from crowdvoice.report.names import cut
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.report.sections.quotes import shortlist, spoken
from crowdvoice.trends.costs import COST_COLUMNS
from crowdvoice.trends.counts import POINT_KEY
from crowdvoice.trends.reviews import COMPLAINTS, MADE

KINDS = ("complaints", "requests", "praise")
COUNTED = [*POINT_KEY, "reviews", "negative", "positive", "out_of"]
# An item lists so many points of each kind. Its costliest and its commonest few have quotes.
MOST_OF_AN_ITEM, QUOTED_OF_AN_ITEM = 40, 5
QUOTES_A_POINT = 3
CANDIDATES_A_POINT = {"domain": 16, "item": 8}
# A domain's point has a page, which shows more.
SHOWN_A_POINT = {"domain": 8, "item": QUOTES_A_POINT}
# A quote that the report's reader can read is worth this much more.
OWN_LANGUAGE_BONUS = 0.1
# A quote that shares more of its words with an earlier one adds nothing.
MOST_OVERLAP, STEM_LETTERS = 0.5, 4
LINKING_START = re.compile(
    r"(?i)(however|but|and|also|so|then|yet|plus|(?:al)?though|because|which|otherwise)\b"
    "|但|不过|而且|然后|所以|还有|就是"
)
# A point's page shows so many characters of a review on each side of the opinion.
CONTEXT_CHARACTERS = 200


@dataclass(frozen=True)
class PointLists:
    """For the domains or the items that are shown, as `scope` says."""

    insights: Insights
    scope: str
    listed: pd.DataFrame
    candidates: pd.DataFrame

    @classmethod
    def of(cls, insights: Insights, scope: str, shown: Collection[str]) -> "PointLists":
        quoted = listed = list_points(insights, scope, shown)
        if scope == "item":
            listed = listed[listed["by_cost"] < MOST_OF_AN_ITEM]
            quoted = listed[listed[["by_cost", "by_count"]].min(axis=1) < QUOTED_OF_AN_ITEM]
        contests, most = quoted[[scope, "point_id"]], CANDIDATES_A_POINT[scope]
        merits = partial(_merits, insights.language)
        found = shortlist(insights, contests, merits, ["quotability", "language"], most)
        return cls(insights, scope, listed, found)

    def describe(self, texts: pd.DataFrame, changes: list[Record]) -> dict[str, Record]:
        """By domain or item: its points of each kind, and the low ratings that none explains."""
        opinions = grouped(_with_words(self.candidates, texts), self.scope, "point_id")
        moved: dict[object, Record] = {}
        for each in (x for x in changes if not x["is_rating"]):
            moved.setdefault((each[self.scope], each["point_id"]), each)
        found: dict[str, Record] = {}
        for point in records(self.listed):
            key = point[self.scope], point["point_id"]
            ranked = sorted(opinions.get(key, []), key=_leans_on_its_review)
            said = list(islice(different(ranked), SHOWN_A_POINT[self.scope]))
            point |= {"opinions": said, "quotes": said[:QUOTES_A_POINT], "change": moved.get(key)}
            lists = found.setdefault(key[0], {"low": 0} | {kind: [] for kind in KINDS})
            lists[point["kind"]].append(point)
        for name, counts in self._unexplained().items():
            if name in found:
                found[name] |= counts
        return found

    def _unexplained(self) -> dict[str, Record]:
        query = f"SELECT *, place NOT IN (SELECT place {COMPLAINTS}) AS is_left FROM own"
        low = self.insights.analysed.where("label = 0").changed(query)
        counts = low.totals([self.scope], low="count(*)", unexplained="count(*) FILTER (is_left)")
        return {each.pop(self.scope): each for each in records(counts)}


def _merits(language: str, mentions: pd.DataFrame) -> Array:
    bonuses = OWN_LANGUAGE_BONUS * (mentions["language"] == language)
    return (mentions["quotability"] + bonuses).to_numpy()


def different(quotes: list[Record]) -> Iterator[Record]:
    """Those that are of different reviews, and in different words."""
    chosen: list[tuple[int, set[str]]] = []
    for quote in quotes:
        words = {word[:STEM_LETTERS] for word in split_words(quote["text"])}
        if all(
            quote["row"] != row and len(words & own) <= MOST_OVERLAP * len(words | own)
            for row, own in chosen
        ):
            chosen.append((quote["row"], words))
            yield quote


def _leans_on_its_review(quote: Record) -> bool:
    text = quote["text"]
    return bool(LINKING_START.match(text)) or text.count("(") != text.count(")")


def list_points(insights: Insights, scope: str, shown: Collection[str]) -> pd.DataFrame:
    """Complaints are in the order of their cost where there are ratings, and all else by count."""
    if scope == "domain":
        counts = insights.points.loc[insights.points["domain"].isin(shown), ["domain", *COUNTED]]
    else:
        counts = insights.analysed.among(scope, shown).count(MADE, [scope], POINT_KEY)
    counts = counts.astype(dict.fromkeys([scope, *POINT_KEY], str))
    whole = insights.points.set_index("point_id").reindex(counts["point_id"]).set_axis(counts.index)
    # An item's cost is the domain's, scaled by how common the point is in that item.
    ratio = (counts["reviews"] / counts["out_of"]) / (whole["reviews"] / whole["out_of"])
    kind = np.select(
        [whole["sentiment"] == "positive", whole["is_request"]], KINDS[:0:-1], KINDS[0]
    )
    rows = counts.join(whole[COST_COLUMNS].mul(ratio, axis=0)).assign(kind=kind)
    # A cost that may be chance does not put a point before one whose cost is clear.
    is_clear = (kind == KINDS[0]) & (rows["rating_cost_low"] > 0)
    rows["weight"] = rows["rating_cost"].where(is_clear, 0)
    for rank, first in (("by_count", "reviews"), ("by_cost", "weight")):
        rows = rows.sort_values("point_id").sort_values("reviews", ascending=False, kind="stable")
        rows = rows.sort_values(first, ascending=False, kind="stable")
        rows[rank] = rows.groupby([scope, "kind"]).cumcount()
    return rows


def _with_words(opinions: pd.DataFrame, texts: pd.DataFrame) -> pd.DataFrame:
    """Each one's own `text`, and what its review says `before` and `after` it."""
    pieces = [
        (whole[start:end], _ending(whole[:start]), cut(whole[end:], CONTEXT_CHARACTERS))
        for whole, start, end in spoken(opinions, texts)
    ]
    words = pd.DataFrame(pieces, columns=["text", "before", "after"])
    return opinions.join(words)


def _ending(text: str) -> str:
    return text if len(text) <= CONTEXT_CHARACTERS else f"…{text[-CONTEXT_CHARACTERS:]}"
