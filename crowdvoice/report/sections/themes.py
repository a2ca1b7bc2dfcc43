"""The themes of a domain or an item, each with its counts and with its points or a quote."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdvoice.core.ragged import Array
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.report.sections.points import KINDS, PointLists
from crowdvoice.report.sections.quotes import shortlist, spoken
from crowdvoice.trends.reviews import TAKEN

CANDIDATES_A_THEME = {"domain": 50, "item": 8}
# A quote of about this many letters says something, and fits in a table.
QUOTE_LETTERS, LETTERS_A_CHARACTER = 60, {"zh": 3, "ja": 3, "ko": 3}
SENTENCE_START, SENTENCE_END = re.compile(r"[A-Z][a-z ]|[一-鿿]"), tuple(".!。！")
STEM_LETTERS = 5
JUDGED_BY = ["p_positive", "credibility", "language", "is_shared"]


@dataclass(frozen=True)
class ThemeLists:
    """For the domains or the items that are shown, as `scope` says."""

    scope: str
    counts: pd.DataFrame
    candidates: pd.DataFrame

    @classmethod
    def of(cls, insights: Insights, shown: Collection[str], points: PointLists) -> "ThemeLists":
        """A theme that lists no point needs a quote, which is a complaint if it has any."""
        scope, key = points.scope, [points.scope, "theme_id"]
        if scope == "domain":
            counts = insights.themes[insights.themes["domain"].isin(shown)]
        else:
            counts = insights.analysed.among(scope, shown).count(TAKEN, [scope])
        counts = counts.astype(dict.fromkeys(key, str))
        listed, every = (pd.MultiIndex.from_frame(x[key]) for x in (points.listed, counts))
        bare = counts[~every.isin(listed)]
        contests = bare[key].assign(sentiment=np.where(bare["negative"], "negative", "positive"))
        candidates = shortlist(insights, contests, _merits, JUDGED_BY, CANDIDATES_A_THEME[scope])
        names = bare["theme"].array.take(candidates["contest"])
        return cls(scope, counts, candidates.assign(theme=names))

    def describe(self, texts: pd.DataFrame, points: dict[str, Record]) -> dict[str, list[Record]]:
        """By domain or item, the most complained of first. `points` are by that, and by kind."""
        key, order = [self.scope, "theme_id"], ["negative", "reviews", "theme_id"]
        quotes = {(x[self.scope], x["theme_id"]): x for x in records(self._quotes(texts, key))}
        lists = grouped(self.counts.sort_values(order, ascending=[False, False, True]), self.scope)
        for name, themes in lists.items():
            by_id = {theme["theme_id"]: theme for theme in themes}
            for theme in themes:
                theme |= {"points": [], "quote": quotes.get((name, theme["theme_id"]))}
            for point in (x for kind in KINDS for x in points.get(name, {}).get(kind, [])):
                by_id[point["theme_id"]]["points"].append(point)
        return lists

    def _quotes(self, texts: pd.DataFrame, key: list[str]) -> pd.DataFrame:
        own = self.candidates
        said = [whole[start:end] for whole, start, end in spoken(own, texts)]
        scores = own["merit"] + list(map(_merit_of_words, said, own["theme"].tolist()))
        ranked = own.assign(text=said, score=scores)
        return ranked.sort_values("score", ascending=False, kind="stable").drop_duplicates(key)


def _merits(mentions: pd.DataFrame) -> Array:
    """A good quote is clear, credible and of fair size, and no other theme has the same span."""
    languages = mentions["language"].cat
    widths = np.array([LETTERS_A_CHARACTER.get(x, 1) for x in languages.categories], int)
    sizes = (mentions["end"] - mentions["start"]).to_numpy() * widths[languages.codes]
    merits: Array = (
        20 * np.abs(mentions["p_positive"].fillna(0.5).to_numpy() - 0.5)
        + 0.5 * mentions["credibility"].fillna(0).to_numpy()
        - np.abs(sizes / QUOTE_LETTERS - 1)
        - mentions["is_shared"].to_numpy()
    )
    return merits


def _merit_of_words(text: str, theme: str) -> float:
    """It is a whole sentence, and names its theme."""
    has_name = theme[:STEM_LETTERS] in text.lower()
    return bool(SENTENCE_START.match(text)) + 0.5 * (text.endswith(SENTENCE_END) + has_name)
