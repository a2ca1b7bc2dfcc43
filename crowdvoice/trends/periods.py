"""Chooses the spans of time that are compared. `daily` has the number of reviews of each day."""

from dataclasses import dataclass

import pandas as pd

from crowdvoice.config.stages import ReportSettings

FREQUENCIES = {"week": "W", "month": "M", "quarter": "Q", "year": "Y"}
# A period is complete if the reviews reach this far into it: its last days may just be quiet.
COMPLETE_SHARE = 0.9
# One with fewer reviews than this share of the periods before it holds only stray dates.
STRAY_SHARE = 0.2
# `auto` takes the shortest period that usually has this many reviews.
ENOUGH_REVIEWS = 60
# A slow rise shows only over several periods.
LONG_RUN_PERIODS = 3


@dataclass(frozen=True)
class Windows:
    """Days, each one included."""

    before_from: pd.Timestamp
    after_from: pd.Timestamp
    after_to: pd.Timestamp

    @property
    def before_to(self) -> pd.Timestamp:
        return self.after_from - pd.Timedelta(days=1)

    def side_of(self, days: "pd.Series[pd.Timestamp]") -> "pd.Series[float]":
        """0 before, 1 after, and NaN outside both."""
        return (
            (days >= self.after_from)
            .astype(float)
            .where(days.between(self.before_from, self.after_to))
        )


def days_of(reviews: pd.DataFrame) -> "pd.Series[pd.Timestamp]":
    days: pd.Series[pd.Timestamp] = reviews["posted_at"].dt.tz_localize(None).dt.floor("D")
    return days


def choose_windows(daily: "pd.Series[int]", settings: ReportSettings) -> Windows | None:
    """The last complete period, and the periods before it. None if there are not both."""
    return next(iter(_calendars(daily, settings)[0].complete()), None)


def windows_to_test(daily: "pd.Series[int]", settings: ReportSettings) -> list[Windows]:
    """The last complete period, the one under way, and the last few up to the latest review."""
    found = (
        x for each in _calendars(daily, settings) for x in (*each.complete(), *each.up_to_now())
    )
    return list(dict.fromkeys(found))


def _calendars(daily: "pd.Series[int]", settings: ReportSettings) -> list["_Calendar"]:
    """That of the period. With `auto` the next shorter one follows, which shows a sudden burst."""
    names = FREQUENCIES if settings.period == "auto" else [settings.period]
    periods = (pd.DatetimeIndex(daily.index).to_period(FREQUENCIES[name]) for name in names)
    every = [
        _Calendar(daily.groupby(x).sum(), daily.index.max(), settings.periods_before)
        for x in periods
    ]
    able = [each for each in every if each.complete()] or every[:1]
    large = (at for at, each in enumerate(able[:-1]) if each.usual_size() >= ENOUGH_REVIEWS)
    return able[next(large, len(able) - 1) :: -1][:2]


@dataclass(frozen=True)
class _Calendar:
    """`sizes` has the reviews of each period that has any, and `last` is the day of the latest."""

    sizes: "pd.Series[int]"
    last: pd.Timestamp
    periods_before: int

    def usual_size(self) -> float:
        [windows] = self.complete()
        ends = pd.PeriodIndex(self.sizes.index).end_time
        return float(self.sizes[ends >= windows.before_from].median())

    def complete(self) -> list[Windows]:
        """One, or none."""
        for at in reversed(range(1, len(self.sizes))):
            period, earlier = self.sizes.index[at], self._before(at)
            reach = (self.last + pd.Timedelta(days=1) - period.start_time) / (
                period.end_time - period.start_time
            )
            is_stray = not len(earlier) or self.sizes.iloc[at] < STRAY_SHARE * earlier.median()
            if reach >= COMPLETE_SHARE and not is_stray:
                return [self._windows(period, period)]
        return []

    def up_to_now(self) -> list[Windows]:
        """Stray dates far ahead are not now."""
        near = [at for at in range(1, len(self.sizes)) if len(self._before(at))]
        if not near:
            return []
        now = self.sizes.index[near[-1]]
        firsts = now, now - LONG_RUN_PERIODS + 1
        return [self._windows(first, now) for first in firsts if first > self.sizes.index[0]]

    def _before(self, at: int) -> "pd.Series[int]":
        earlier = self.sizes.iloc[:at]
        first = self.sizes.index[at] - self.periods_before
        near: pd.Series[int] = earlier[earlier.index >= first]
        return near

    def _windows(self, first: pd.Period, last: pd.Period) -> Windows:
        start = max(first - self.periods_before, self.sizes.index[0]).start_time
        end = last.end_time.floor("D")
        is_under_way = self.last < last.start_time + COMPLETE_SHARE * (end - last.start_time)
        return Windows(start, first.start_time, self.last if is_under_way else end)
