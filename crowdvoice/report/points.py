"""The points of a domain or an item as the pages show them: count, cost, trend and quotes."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdvoice.core.text import split_words
from crowdvoice.report.aggregates import QUOTE_COLUMNS
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.trends.costs import COST_COLUMNS
from crowdvoice.trends.counts import POINT_KEY, count_themes

# Of each kind, a page lists so many points. The first few have quotes.
MOST_LISTED, MOST_QUOTED = 40, 10
QUOTES_A_POINT, CANDIDATES_A_POINT = 3, 10
# A quote that shares more of its words with an earlier one adds nothing.
MOST_OVERLAP, STEM_LETTERS = 0.5, 4
KINDS = ("complaints", "requests", "praise")


@dataclass(frozen=True)
class PointLists:
    """For the domains or the items that are shown, as `scope` says."""

    insights: Insights
    scope: str
    listed: pd.DataFrame
    candidates: pd.DataFrame

    @classmethod
    def of(cls, insights: Insights, scope: str, shown: Collection[str]) -> "PointLists":
        listed = _listed(insights, scope, shown)
        quoted = listed.groupby([scope, "kind"]).head(MOST_QUOTED)[[scope, "point_id"]]
        mentions = insights.mentions.dropna(subset="point_id")
        mentions = mentions[
            ["row", "field", "start", "end", "point_id", "sentiment", "quotability"]
        ]
        owned = mentions.join(insights.reviews[["domain", "item", "language"]], on="row")
        best = owned.sort_values("quotability", ascending=False, kind="stable")
        # Equal in both, two are nearly always the same words.
        best = best.assign(size=best["end"] - best["start"])
        best = best.drop_duplicates([scope, "point_id", "quotability", "size"])
        best = best.groupby([scope, "point_id"]).head(CANDIDATES_A_POINT)
        candidates = best.astype({scope: str, "point_id": str}).merge(quoted)
        return cls(insights, scope, listed, candidates)

    def describe(self, texts: pd.DataFrame, changes: list[Record]) -> dict[str, Record]:
        """By domain or item: its points of each kind, and the low ratings that none explains."""
        rows = self.candidates.merge(texts[["row", "title", "text"]])
        wholes = rows["text"].mask(rows["field"] == "title", rows["title"])
        spans = zip(wholes, rows["start"], rows["end"], strict=True)
        said = rows.assign(text=[whole[start:end] for whole, start, end in spans])
        quotes = grouped(
            said[list({self.scope, "point_id", *QUOTE_COLUMNS})], self.scope, "point_id"
        )
        moved = {
            (each[self.scope], each["point_id"]): each
            for each in reversed(changes)
            if not each["is_rating"]
        }
        found: dict[str, Record] = {}
        for point in records(self.listed):
            key = point[self.scope], point["point_id"]
            point |= {"quotes": different(quotes.get(key, [])), "change": moved.get(key)}
            found.setdefault(key[0], {"low": 0} | {kind: [] for kind in KINDS})[
                point["kind"]
            ].append(point)
        for name, counts in self._unexplained().items():
            if name in found:
                found[name] |= counts
        return found

    def _unexplained(self) -> dict[str, Record]:
        reviews, made = self.insights.analysed, self.insights.made
        low = reviews[reviews["label"].eq(0).fillna(False)]
        is_left = ~low["review_id"].isin(made.loc[made["negative"], "review_id"])
        counts = (
            low.assign(is_left=is_left)
            .groupby(self.scope)
            .agg(low=("is_left", "size"), unexplained=("is_left", "sum"))
        )
        return dict(zip(counts.index, records(counts), strict=True))


def different(quotes: list[Record]) -> list[Record]:
    """The first that are of different reviews, and in different words."""
    chosen: list[tuple[Record, set[str]]] = []
    for quote in quotes:
        words = {word[:STEM_LETTERS] for word in split_words(quote["text"])}
        if all(
            quote["row"] != other["row"] and len(words & own) <= MOST_OVERLAP * len(words | own)
            for other, own in chosen
        ):
            chosen.append((quote, words))
    return [quote for quote, _ in chosen[:QUOTES_A_POINT]]


def _listed(insights: Insights, scope: str, shown: Collection[str]) -> pd.DataFrame:
    """Complaints are in the order of their cost where there are ratings, and all else by count."""
    counts = count_themes(insights.made, insights.analysed, [scope], POINT_KEY)
    counts = counts[counts[scope].isin(shown)].astype(dict.fromkeys([scope, *POINT_KEY], str))
    whole = insights.points.set_index("point_id").reindex(counts["point_id"]).set_axis(counts.index)
    # An item's cost is the domain's, scaled by how common the point is in that item.
    ratio = (counts["reviews"] / counts["out_of"]) / (whole["reviews"] / whole["out_of"])
    kind = np.select(
        [whole["sentiment"] == "positive", whole["is_request"]], KINDS[:0:-1], KINDS[0]
    )
    rows = counts.join(whole[COST_COLUMNS].mul(ratio, axis=0)).assign(kind=kind)
    rows["weight"] = rows["rating_cost"].where(kind == KINDS[0]).clip(lower=0).fillna(0)
    rows = rows.sort_values(["weight", "reviews", "point_id"], ascending=[False, False, True])
    return rows.groupby([scope, "kind"]).head(MOST_LISTED)
