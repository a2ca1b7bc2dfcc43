"""Ranks an item without reading all of its reviews at once.

A few new ones are ranked among a sample of the old ones, whose credibility then gives theirs a
scale. A huge item is ranked in random shares.
"""

import numpy as np
import pandas as pd

from crowdvoice.core.ids import are_among
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.rank.base import DECIMALS
from crowdvoice.models.state import Array

# The sample has the best, so that a copy of one is noticed, and others spread over the ranks.
BEST, SPREAD = 10, 50
DISTINCT, COPY, NOISE = range(3)


def choose_companions(earlier: pd.DataFrame) -> "pd.Series[str]":
    ranks = earlier["rank"].to_numpy(int)
    sizes = earlier.groupby(ITEM_KEY)["rank"].transform("size").to_numpy()
    starts_a_stretch = ranks * SPREAD // sizes > (ranks - 1) * SPREAD // sizes
    ids: pd.Series[str] = earlier.loc[(ranks <= BEST) | starts_a_stretch, "review_id"]
    return ids


def place_late(earlier: pd.DataFrame, provisional: pd.DataFrame) -> pd.DataFrame:
    """Both are sorted by item and rank. The old reviews keep their credibility and their order."""
    old, rows = (each.assign(tier=_tiers(each)) for each in (earlier, provisional))
    known = earlier[are_among(earlier["review_id"], rows["review_id"])].set_index("review_id")
    before = known["credibility"].reindex(rows["review_id"]).to_numpy()
    now, scaled = rows["credibility"].to_numpy(), np.zeros(len(rows))
    for own in rows.groupby(ITEM_KEY).indices.values():
        scaled[own] = _on_the_old_scale(now[own], before[own])
    late = rows.assign(credibility=np.where(rows["is_noise"], 0, scaled))[np.isnan(before)]
    return _ranked(pd.concat([old, late], ignore_index=True))


def join_shares(shares: list[pd.DataFrame]) -> pd.DataFrame:
    """Each is scaled by its mean, which varies far less from share to share than its best does."""
    scaled = (
        x.assign(tier=_tiers(x), credibility=x["credibility"] / (x["credibility"].mean() or 1))
        for x in shares
    )
    every = pd.concat(scaled, ignore_index=True)
    credibility = every["credibility"] / (every["credibility"].max() or 1)
    return _ranked(every.assign(credibility=credibility.round(DECIMALS)))


def _ranked(every: pd.DataFrame) -> pd.DataFrame:
    item = every.groupby(ITEM_KEY).ngroup().to_numpy()
    order = np.lexsort((-every["credibility"], every["tier"], item))
    ranks = np.arange(1, len(order) + 1) - np.searchsorted(item[order], item[order])
    return every.iloc[order].assign(rank=ranks).drop(columns="tier")


def _tiers(ranked: pd.DataFrame) -> Array:
    """Later copies begin where the credibility first rises again."""
    item = ranked.groupby(ITEM_KEY).ngroup()
    is_copy = (ranked["credibility"].groupby(item).diff() > 0).groupby(item).cummax()
    return np.select([ranked["is_noise"].to_numpy(bool), is_copy], [NOISE, COPY], DISTINCT)


def _on_the_old_scale(now: Array, before: Array) -> Array:
    """By quantiles. `before` is NaN for a late review. A copy of an old one shares its figure."""
    is_old = ~np.isnan(before)
    given, wanted = (np.append(0, np.sort(each[is_old])) for each in (now, before))
    scaled = np.interp(now, given, wanted).round(DECIMALS)
    of_copies = dict(zip(now[is_old].tolist(), before[is_old].tolist(), strict=True))
    return np.array(list(map(of_copies.get, now.tolist(), scaled.tolist())))
