"""Chooses the two spans of time that are compared."""

from dataclasses import dataclass

import pandas as pd

from crowdvoice.config.stages import ReportSettings

FREQUENCIES = {"week": "W", "month": "M", "quarter": "Q", "year": "Y"}
# A period is complete if the reviews reach this far into it: its last days may just be quiet.
COMPLETE_SHARE = 0.9
# One with fewer reviews than this share of the periods before it holds only stray dates.
STRAY_SHARE = 0.2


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


def choose_windows(days: "pd.Series[pd.Timestamp]", settings: ReportSettings) -> Windows | None:
    """The last complete period, and the periods before it. None if there are not both."""
    daily = days.value_counts()
    periods = pd.DatetimeIndex(daily.index).to_period(FREQUENCIES[settings.period])
    sizes, last = daily.groupby(periods).sum(), days.max()
    for at in reversed(range(1, len(sizes))):
        period, first = sizes.index[at], sizes.index[at] - settings.periods_before
        reach = (last + pd.Timedelta(days=1) - period.start_time) / (
            period.end_time - period.start_time
        )
        earlier = sizes[:at][sizes.index[:at] >= first]
        if (
            reach >= COMPLETE_SHARE
            and len(earlier)
            and sizes.iloc[at] >= STRAY_SHARE * earlier.median()
        ):
            start = max(first, sizes.index[0]).start_time
            return Windows(start, period.start_time, period.end_time.floor("D"))
    return None
