"""Items' volume, rating and chief complaints over time, as series for their charts."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import HANDFUL, Record

MAX_POINTS = 48
# A period with fewer ratings than this has no mean, and with fewer analysed reviews no share.
MIN_REVIEWS = 5
STEADY_REVIEWS = 20
CHARTED_COMPLAINTS = 4
MONTHS = {"month": 1, "quarter": 3, "year": 12}

Numbers = NDArray[np.int64]


def timelines(insights: Insights, cards: list[Record]) -> dict[str, Record]:
    """By item, for those with enough reviews and dates."""
    reviews, taken = insights.reviews, insights.taken
    dated = reviews.loc[reviews["day"].notna(), ["item", "day", "share", "rating_max"]]
    months = reviews["day"].to_numpy().astype("datetime64[M]").astype(np.int64)
    rows_of = _rows_by(dated["item"])
    charted = {
        card["item"]: (card, unit)
        for card in cards
        if card["reviews"] >= HANDFUL
        and card["item"] in rows_of
        and (unit := _unit(months[rows_of[card["item"]]]))
    }
    periods = np.zeros(len(reviews), np.int64)
    for key, (_, unit) in charted.items():
        periods[rows_of[key]] = months[rows_of[key]] // MONTHS[unit]

    dated = dated.assign(period=periods[dated.index])[dated["item"].isin(charted)]
    means = dated.groupby(["item", "period"], as_index=False).agg(
        share=("share", "mean"), rated=("share", "count")
    )
    shares = means["share"].where(means["rated"] >= MIN_REVIEWS).to_numpy()
    means_of, is_analysed = _rows_by(means["item"]), reviews["is_analysed"].to_numpy()
    scales = dated.groupby("item")["rating_max"].max().to_dict()
    complaints = taken.loc[taken["negative"], ["review_id", "theme_id"]]
    complaints = complaints[reviews["day"].notna().to_numpy()[complaints["review_id"]]]
    complained = complaints["review_id"].to_numpy()
    complaints_of = _rows_by(pd.Series(reviews["item"].array[complained]))
    theme_ids = complaints["theme_id"].cat
    theme_codes = theme_ids.codes.to_numpy()

    series = {}
    for key, (card, unit) in charted.items():
        first = periods[rows_of[key]].min()
        sizes = np.bincount(periods[rows_of[key]] - first)
        analysed = np.bincount(periods[rows_of[key]] - first, is_analysed[rows_of[key]]).astype(int)
        bases = np.where(analysed >= MIN_REVIEWS, analysed, np.nan)
        ratings = np.full(len(sizes), np.nan)
        ratings[sizes > 0] = scales[key] * shares[means_of[key]]
        own = complaints_of.get(key, np.zeros(0, np.int64))
        lines = []
        for theme in card["themes"][:CHARTED_COMPLAINTS]:
            if theme["negative"] >= MIN_REVIEWS and (analysed >= MIN_REVIEWS).sum() > 1:
                of_theme = own[theme_codes[own] == theme_ids.categories.get_loc(theme["theme_id"])]
                counts = np.bincount(periods[complained[of_theme]] - first, minlength=len(sizes))
                share = _shown(100 * (counts / bases))
                lines.append({"id": theme["theme_id"], "name": theme["theme"], "share": share})
        series[key] = {
            "unit": unit,
            **_dates(first, len(sizes), MONTHS[unit]),
            "reviews": sizes.tolist(),
            "analysed": analysed.tolist(),
            "scale": None if np.isnan(scales[key]) else scales[key],
            "rating": _shown(ratings),
            "complaints": lines,
        }
    return series


def _rows_by(items: "pd.Series[str]") -> dict[str, Numbers]:
    """The index's labels for each item that has any."""
    labels = items.index.to_numpy()
    return {str(key): labels[at] for key, at in items.groupby(items).indices.items()}


def _unit(months: Numbers) -> str | None:
    """The shortest whose periods hold enough reviews; failing that, the longest that has two."""
    usable = None
    for unit, length in MONTHS.items():
        sizes = np.unique(months // length, return_counts=True)[1]
        if len(sizes) > 1:
            usable = unit
            if len(sizes) <= MAX_POINTS and np.median(sizes) >= STEADY_REVIEWS:
                break
    return usable


def _dates(first: int, count: int, months: int) -> dict[str, list[str]]:
    """The first and last days of periods, which are numbered from January 1970."""
    numbers = months * np.arange(first, first + count + 1)
    starts = numbers.astype("datetime64[M]").astype("datetime64[D]")
    return {"from": starts[:-1].astype(str).tolist(), "to": (starts[1:] - 1).astype(str).tolist()}


def _shown(values: NDArray[np.float64]) -> list[float | None]:
    return [None if value != value else value for value in values.round(2).tolist()]
