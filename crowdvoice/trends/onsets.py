"""When a complaint's rise began, and whether it is new."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy

from crowdvoice.trends.periods import Windows
from crowdvoice.trends.reviews import COMPLAINTS, Reviews
from crowdvoice.trends.stretches import in_both_periods

# A complaint is new if it is so many times as common as in all the time before it began.
NEW_RATIO = 10


def find_onsets(
    reviews: Reviews, domain: str, windows: Windows, rises: pd.DataFrame
) -> Iterator[dict[str, Any]]:
    """Each rise has a `point_id`, and an `item_id` unless they are all of the whole domain."""
    compared = _by_day(in_both_periods(reviews, {domain: windows}), rises)
    whole = _by_day(reviews.where("domain = {}", domain), rises)
    for recent, every in zip(compared, whole, strict=True):
        began = onset(recent)
        earlier, later = (every[own].sum() for own in (every.index < began, every.index >= began))
        is_new = later["sum"] * earlier["size"] >= NEW_RATIO * earlier["sum"] * later["size"]
        yield {"began": began, "is_new": is_new and earlier["size"] > 0}


def _by_day(reviews: Reviews, rises: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """For each: the `size` of each day's reviews, and the `sum` of those with its complaint."""
    key = rises.columns.tolist()
    scope = [name for name in key if name != "point_id"]
    own = reviews.among("item_id", rises["item_id"]) if scope else reviews
    making = f"FROM own JOIN ({COMPLAINTS}) USING (place) SEMI JOIN {{}} USING ({', '.join(key)})"
    sizes = own.totals([*scope, "day"], size="count(*)").set_index("day")
    sums = own.changed(making, rises).totals([*key, "day"], sum="count(*)").set_index("day")
    for rise in rises.to_dict("records"):
        days, hits = sizes, sums[sums["point_id"] == rise["point_id"]]
        if scope:
            days, hits = (each[each["item_id"] == rise["item_id"]] for each in (days, hits))
        yield pd.DataFrame(
            {"sum": hits["sum"].reindex(days.index, fill_value=0), "size": days["size"]}
        )


def onset(daily: pd.DataFrame) -> pd.Timestamp:
    """The likeliest first day of a higher share."""
    after = daily[::-1].cumsum()[::-1]
    likelihood = 0
    for hits, size in (after.to_numpy().T, (daily.sum() - after).to_numpy().T):
        share = hits / size.clip(min=1)
        likelihood += xlogy(hits, share) + xlogy(size - hits, 1 - share)
    is_higher = after["sum"] / after["size"] > daily["sum"].sum() / daily["size"].sum()
    first: pd.Timestamp = daily.index[int(np.where(is_higher, likelihood, -np.inf).argmax())]
    return first
