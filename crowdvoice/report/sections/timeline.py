"""Volume, rating and points over time, as series for the charts."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import HANDFUL, Record
from crowdvoice.trends.periods import FREQUENCIES
from crowdvoice.trends.reviews import Reviews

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
# Some periods, and for each the reviews that make a point.
Course = tuple[Numbers, Numbers]


@dataclass(frozen=True)
class Timeline:
    """The periods in which a domain or an item has reviews. `periods` are their numbers."""

    series: Record
    periods: Numbers

    def line(self, course: Course) -> Record:
        """How many reviews of each period make a point, and their share of the analysed."""
        analysed, (periods, reviews) = np.array(self.series["analysed"]), course
        counts = np.bincount(self.periods.searchsorted(periods), reviews, len(analysed)).astype(int)
        shares = 100 * counts / np.where(analysed >= MIN_REVIEWS, analysed, np.nan)
        return {"counts": counts.tolist(), "share": _shown(shares)}

    def spark(self, course: Course) -> Record | None:
        """The latest shares, if enough periods can bear one."""
        first, last = self.series["opening"]
        shares, periods = self.line(course)["share"], range(first, last + 1)[-SPARK_BARS:]
        bars = [shares[at] if self.series["analysed"][at] >= HANDFUL else None for at in periods]
        if sum(bar is not None for bar in bars) < 3 or not any(bars):
            return None
        span = self.series["from"][periods[0]], self.series["to"][last]
        return {"bars": bars, "top": max(filter(None, bars)), "span": [*map(pd.Timestamp, span)]}


class Timelines:
    """Of each domain or each item that is `shown`, as `scope` says."""

    def __init__(self, insights: Insights, scope: str, shown: Collection[str]) -> None:
        self.scope, reviews = scope, insights.reviews.among(scope, shown)
        self._daily = _by_day(reviews, scope)
        self._days: Record = self._daily.groupby(scope).indices
        self._columns = {x: self._daily[x].to_numpy() for x in self._daily if x != scope}
        self._units = self._choose_units(insights.settings.period)
        key, cells = [scope, "subject"], self._by_period(reviews, insights.subjects)
        # Periods with their counts, and where those of each domain or item and subject are.
        self._cells = cells[["period", "size"]].to_numpy(int)
        self._places: Record = cells.groupby(key).indices

    def of(self, name: str) -> Timeline | None:
        """None without enough reviews in two periods."""
        if not (unit := self._units.get(name)):
            return None
        daily = {x: column[self._days[name]] for x, column in self._columns.items()}
        periods, places = np.unique(daily[unit], return_inverse=True)
        sizes, analysed, rated, shares = (
            np.bincount(places, daily[each]) for each in ("reviews", "analysed", "rated", "shares")
        )
        firsts, lasts = zip(*(_dates_of(each, unit) for each in periods.tolist()), strict=True)
        scale = np.fmax.reduce(daily["scale"])
        series = {
            "unit": unit,
            "from": list(firsts),
            "to": list(lasts),
            "opening": opening(periods, sizes),
            "reviews": sizes.astype(int).tolist(),
            "analysed": analysed.astype(int).tolist(),
            "scale": None if np.isnan(scale) else float(scale),
            "rating": _shown(scale * (shares / np.where(rated >= MIN_REVIEWS, rated, np.nan))),
        }
        return Timeline(series, periods)

    def course(self, name: str, subject: str) -> Course:
        """Of a point, or of the complaints about a theme where there are no points."""
        periods, reviews = self._cells[self._places.get((name, subject), [])].T
        return periods, reviews

    def _choose_units(self, chosen: str) -> dict[str, str | None]:
        reviews = self._columns["reviews"]
        units = FREQUENCIES if chosen == "auto" else [chosen]
        return {
            name: _unit({unit: self._columns[unit][days] for unit in units}, reviews[days])
            for name, days in self._days.items()
        }

    def _by_period(self, reviews: Reviews, subjects: str) -> pd.DataFrame:
        days, periods = self._daily[[self.scope, "day"]], np.full(len(self._daily), np.nan)
        for name, unit in self._units.items():
            if unit:
                periods[self._days[name]] = self._columns[unit][self._days[name]]
        dated = reviews.changed(
            f"FROM own JOIN {{}} USING ({self.scope}, day) JOIN ({subjects}) USING (place)",
            days.assign(period=periods),
        )
        # An item's page charts no praise.
        charted = dated if self.scope == "domain" else dated.where("negative")
        return charted.totals([self.scope, "subject", "period"], size="count(*)")


def _by_day(dated: Reviews, scope: str) -> pd.DataFrame:
    """With the number of each day's period in each unit."""
    daily = dated.totals(
        [scope, "day"],
        reviews="count(*)",
        analysed="count(*) FILTER (is_analysed)",
        rated="count(share)",
        shares="coalesce(fsum(share), 0)",
        scale="max(rating_max)",
    )
    return daily.assign(**{unit: _periods_of(daily["day"], unit) for unit in FREQUENCIES})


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


def _periods_of(days: "pd.Series[pd.Timestamp]", unit: str) -> Numbers:
    return pd.PeriodIndex(days, FREQUENCIES[unit]).asi8


@cache
def _dates_of(period: int, unit: str) -> tuple[str, str]:
    """Its first and its last day."""
    own = pd.Period(ordinal=period, freq=FREQUENCIES[unit])
    return own.start_time.date().isoformat(), own.end_time.date().isoformat()


def _unit(by_unit: dict[str, Numbers], daily: Numbers) -> str | None:
    """The shortest that is steady; failing that, the longest that has two periods."""
    usable = None
    for unit, of_days in by_unit.items() if daily.sum() >= HANDFUL else ():
        periods, places = np.unique(of_days, return_inverse=True)
        if len(periods) > 1:
            sizes = np.bincount(places, daily).astype(int)
            usable, (first, last) = unit, opening(periods, sizes)
            is_steady = np.median(sizes[first : last + 1]) >= STEADY_REVIEWS
            if is_steady and periods[last] - periods[first] < MOST_STEADY_BARS:
                break
    return usable


def _shown(values: NDArray[np.float64]) -> list[float | None]:
    """The first rounding takes off what depends on the order of a sum."""
    return [None if value != value else value for value in values.round(9).round(2).tolist()]
