"""Volume, rating and points over time, as series for the charts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import HANDFUL, Record
from crowdvoice.trends.periods import FREQUENCIES

# With `auto`, a chart takes the shortest period that usually has so many reviews, in so few bars.
STEADY_REVIEWS, MOST_STEADY_BARS = 30, 48
# A period with fewer ratings than this has no mean, and with fewer analysed reviews no share.
MIN_REVIEWS = 5
# A chart opens on so many bars at most. It may leave out this share of the reviews at each end,
# if more than so many quiet periods part them from the rest.
MOST_OPENING_BARS, STRAGGLERS, LONGEST_GAP = 110, 0.05, 1
# A period is quiet with under this share of the usual one's reviews.
QUIET_SHARE = 0.15
SPARK_BARS = 12

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Timeline:
    """The periods in which a domain or an item has reviews. `places` has each review's own."""

    series: Record
    places: "pd.Series[int]"

    def line(self, rows: Numbers) -> Record:
        """How many of these reviews each period has, and their share of the analysed."""
        analysed = np.array(self.series["analysed"])
        counts = np.bincount(self.places.reindex(rows).dropna().astype(int), None, len(analysed))
        shares = 100 * counts / np.where(analysed >= MIN_REVIEWS, analysed, np.nan)
        return {"counts": counts.tolist(), "share": _shown(shares)}

    def spark(self, rows: Numbers) -> Record | None:
        """The latest shares, if enough periods can bear one."""
        first, last = self.series["opening"]
        shares, periods = self.line(rows)["share"], range(first, last + 1)[-SPARK_BARS:]
        bars = [shares[at] if self.series["analysed"][at] >= HANDFUL else None for at in periods]
        if sum(bar is not None for bar in bars) < 3 or not any(bars):
            return None
        span = self.series["from"][periods[0]], self.series["to"][last]
        return {"bars": bars, "top": max(filter(None, bars)), "span": [*map(pd.Timestamp, span)]}


@dataclass(frozen=True)
class Timelines:
    """Of each domain or each item, as `scope` says."""

    insights: Insights
    scope: str

    def of(self, name: str) -> Timeline | None:
        """None without enough reviews in two periods."""
        dated = self._dated.take(self._places.get(name, []))
        unit = len(dated) >= HANDFUL and _unit(dated["day"], self.insights.settings.period)
        if not unit:
            return None
        places, periods = pd.factorize(pd.PeriodIndex(dated["day"], FREQUENCIES[unit]), sort=True)
        by_period, scale = dated.groupby(places), dated["rating_max"].max()
        ratings = by_period["share"].mean().where(by_period["share"].count() >= MIN_REVIEWS)
        sizes, own = np.bincount(places), pd.PeriodIndex(periods)
        series = {
            "unit": unit,
            "from": own.start_time.strftime("%Y-%m-%d").tolist(),
            "to": own.end_time.strftime("%Y-%m-%d").tolist(),
            "opening": opening(own.asi8, sizes),
            "reviews": sizes.tolist(),
            "analysed": by_period["is_analysed"].sum().tolist(),
            "scale": None if np.isnan(scale) else float(scale),
            "rating": _shown(scale * ratings.to_numpy()),
        }
        return Timeline(series, pd.Series(places, dated.index))

    def rows(self, name: str, subject: str) -> Numbers:
        """Its reviews that make a point, or that complain of a theme where there are no points."""
        places = self._makers.get((name, subject), np.zeros(0, int))
        return np.asarray(self.insights.subjects["review_id"].array.take(places))

    @cached_property
    def _dated(self) -> pd.DataFrame:
        columns = [self.scope, "day", "share", "rating_max", "is_analysed"]
        return self.insights.reviews[columns].dropna(subset="day")

    @cached_property
    def _places(self) -> Record:
        return self._dated.groupby(self.scope).indices

    @cached_property
    def _makers(self) -> Record:
        made = self.insights.subjects.join(self.insights.reviews[self.scope], on="review_id")
        return made.groupby([self.scope, "subject"]).indices


def opening(periods: Numbers, sizes: Numbers) -> tuple[int, int]:
    """The first and last of the periods where the reviews are. `periods` are their numbers."""
    shares = sizes.cumsum() / sizes.sum()
    first, last = shares.searchsorted([STRAGGLERS, 1 - STRAGGLERS]).tolist()
    is_busy = sizes >= QUIET_SHARE * np.median(sizes[first : last + 1])
    is_near = np.diff(periods) <= LONGEST_GAP + 1
    while last + 1 < len(sizes) and is_near[last]:
        last += 1
    while first and is_near[first - 1] and is_busy[first - 1]:
        first -= 1
    return max(first, int(periods.searchsorted(periods[last] - MOST_OPENING_BARS, "right"))), last


def _unit(days: "pd.Series[pd.Timestamp]", chosen: str) -> str | None:
    """With `auto` the shortest that is steady; failing that, the longest that has two periods."""
    daily, usable = days.value_counts(), None
    for unit in FREQUENCIES if chosen == "auto" else [chosen]:
        by_period = daily.groupby(pd.PeriodIndex(daily.index, FREQUENCIES[unit]).asi8).sum()
        periods, sizes = np.asarray(by_period.index), np.asarray(by_period)
        if len(periods) > 1:
            usable, (first, last) = unit, opening(periods, sizes)
            is_steady = np.median(sizes[first : last + 1]) >= STEADY_REVIEWS
            if is_steady and periods[last] - periods[first] < MOST_STEADY_BARS:
                break
    return usable


def _shown(values: NDArray[np.float64]) -> list[float | None]:
    return [None if value != value else value for value in values.round(2).tolist()]
