"""An item's volume, rating and chief complaints over time, as series for its charts."""

import pandas as pd

from crowdvoice.report.insights import Record
from crowdvoice.trends.periods import FREQUENCIES

MAX_POINTS = 48
# A period with fewer reviews than this has no mean and no share.
MIN_REVIEWS = 5
STEADY_REVIEWS = 20
CHARTED_COMPLAINTS = 4


def timeline(
    reviews: pd.DataFrame, complaints: pd.DataFrame, themes: list[Record]
) -> Record | None:
    """`complaints` has the `row` and `theme_id` of each complaint. None with too few dates."""
    dated = reviews.dropna(subset="day")
    if (unit := _unit(dated["day"])) is None:
        return None
    periods = dated["day"].dt.to_period(FREQUENCIES[unit])
    span = pd.period_range(periods.min(), periods.max())
    sizes = periods.value_counts().reindex(span, fill_value=0)
    enough = sizes >= MIN_REVIEWS

    def shown(values: "pd.Series[float]") -> list[float | None]:
        rounded = values.reindex(span).where(enough).round(2)
        return [None if pd.isna(value) else value for value in rounded]

    def complaint_share(theme_id: str) -> "pd.Series[float]":
        rows = complaints.loc[complaints["theme_id"] == theme_id, "row"]
        return 100 * dated["row"].isin(rows).groupby(periods).mean()

    scale = dated["rating_max"].max()
    return {
        "unit": unit,
        "from": [each.start_time.date().isoformat() for each in span],
        "to": [each.end_time.date().isoformat() for each in span],
        "reviews": sizes.tolist(),
        "scale": None if pd.isna(scale) else scale,
        "rating": shown(scale * dated["share"].groupby(periods).mean()),
        "complaints": [
            {
                "id": theme["theme_id"],
                "name": theme["theme"],
                "share": shown(complaint_share(theme["theme_id"])),
            }
            for theme in themes[:CHARTED_COMPLAINTS]
            if theme["negative"] >= MIN_REVIEWS and enough.sum() > 1
        ],
    }


def _unit(days: "pd.Series[pd.Timestamp]") -> str | None:
    """The shortest whose periods hold enough reviews; failing that, the longest that has two."""
    usable = None
    for unit in ("month", "quarter", "year"):
        sizes = days.dt.to_period(FREQUENCIES[unit]).value_counts()
        if len(sizes) > 1:
            usable = unit
            if len(sizes) <= MAX_POINTS and sizes.median() >= STEADY_REVIEWS:
                break
    return usable
