"""What each point costs in rating: least squares on the points made, within each item."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from crowdvoice.core.ids import places_of
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.tallies import add_up
from crowdvoice.trends.reviews import MADE, Reviews

# An item's own level counts as if so many more reviews had the domain's. Otherwise a file with
# one review an item would say nothing.
ITEM_PRIOR_REVIEWS = 2
# It only splits the effect of points that always come together.
RIDGE = 0.01
# Fewer rated reviews than this give a point no cost.
LEAST_REVIEWS = 3
Z_95 = 1.96
REVIEWS_AT_ONCE = 1_000_000
COST_COLUMNS = ["rating_cost", "rating_cost_low", "rating_cost_high"]

Floats = NDArray[np.float64]


def scales_of(reviews: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """By domain: its `largest` scale, and how many of its reviews are `rated`."""
    figures = {"largest": ("rating_max", "max"), "rated": ("rating", "count")}
    tallies = (rows.groupby("domain", as_index=False).agg(**figures) for rows in reviews)
    return add_up(tallies, ["domain"], {"largest": "max"}).set_index("domain")


def ratings_of(reviews: pd.DataFrame, scales: pd.DataFrame) -> "pd.Series[float]":
    """On each domain's largest scale. A domain with only labels has 1 for a good one, else 0."""
    own = scales.take(places_of(reviews["domain"], scales.index)).set_axis(reviews.index)
    ratings = (reviews["rating"] / reviews["rating_max"] * own["largest"]).fillna(reviews["rating"])
    return ratings.where(own["rated"] > 0, reviews["label"].astype(float))


def estimate_costs(reviews: Reviews) -> pd.DataFrame:
    """By `point_id`: its `effect` on the rating of a review that makes it, and its costs.

    `reviews` have their `score` from `ratings_of`.
    """
    found = [
        pd.DataFrame(
            index=pd.Index([], dtype="str"), columns=["effect", *COST_COLUMNS], dtype=float
        )
    ]
    every = reviews.where("score IS NOT NULL")
    spreads = every.totals(["domain"], varies="min(score) < max(score)").set_index("domain")
    items = every.totals(ITEM_KEY, reviews="count(*)").set_index("item_id").groupby("domain")
    for domain, points in every.count(MADE, ["domain"], ["point_id"]).groupby("domain"):
        if not spreads["varies"][domain]:
            continue
        rated, sizes = every.where("domain = {}", domain), items.get_group(domain)["reviews"]
        ids, counts = pd.Index(points["point_id"].tolist()), points["reviews"].to_numpy()
        designs = partial(_designs, rated, ids, sizes)
        is_held = sizes.sum() <= REVIEWS_AT_ONCE
        fit = regress(list(designs()).copy if is_held else designs, sizes.to_numpy())
        bounds = fit.effects[:, None] + Z_95 * np.outer(fit.errors, [0, 1, -1])
        costs = pd.DataFrame(-bounds * counts[:, None] / sizes.sum(), ids.astype(str), COST_COLUMNS)
        found.append(costs.assign(effect=fit.effects)[counts >= LEAST_REVIEWS])
    return pd.concat(found).rename_axis("point_id")


class Design(NamedTuple):
    """Some reviews: a row of `points` for each, ending in a 1, and a column of `members`."""

    points: sparse.csr_array
    members: sparse.csr_array
    ratings: Floats


@dataclass(frozen=True)
class Fit:
    effects: Floats
    errors: Floats


def regress(designs: Callable[[], Iterable[Design]], sizes: NDArray[np.integer]) -> Fit:
    """The items' levels are absorbed, so the work grows with the points and not with the items.

    A standard error is the larger of the classical one and White's. Ratings vary more among
    complaints, which only White's allows for, but it is too small where a few reviews agree.
    """
    products, sums, moments, totals = _summed(
        (x.T @ x, members @ x, x.T @ ratings, members @ ratings)
        for x, members, ratings in designs()
    )
    shrink = 1 / (sizes + ITEM_PRIOR_REVIEWS)
    means = sparse.diags_array(shrink) @ sums
    gram = (products - sums.T @ means).toarray()
    inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram)))
    effects = inverse @ (moments - means.T @ totals)
    levels = shrink * (totals - sums @ effects)

    def misses(design: Design) -> tuple[Any, ...]:
        residuals = design.ratings - design.points @ effects
        within = residuals - design.members.T @ levels
        weighted = sparse.diags_array(within**2) @ design.points
        by_item = design.members @ weighted, design.members @ within**2
        return residuals @ within, design.points.T @ weighted, *by_item

    missed, weighted_products, weighted_sums, squares = _summed(map(misses, designs()))
    spare = max(sizes.sum() - len(gram), 1)
    classical = inverse.diagonal() * missed / spare
    cross, of_means = weighted_sums.T @ means, means.T @ sparse.diags_array(squares) @ means
    meat = (weighted_products - cross - cross.T + of_means).toarray()
    robust = (inverse @ meat @ inverse).diagonal() * sizes.sum() / spare
    return Fit(effects[:-1], np.sqrt(np.maximum(classical, robust).clip(min=0))[:-1])


def _designs(rated: Reviews, ids: pd.Index, sizes: "pd.Series[int]") -> Iterator[Design]:
    items, turns = pd.Index(sizes.index.tolist()), -(-int(sizes.sum()) // REVIEWS_AT_ONCE)
    for some in (rated.where("place % {} = {}", turns, turn) for turn in range(turns)):
        reviews = some.rows("SELECT place, item_id, score FROM own ORDER BY place")
        made = some.rows("SELECT place, point_id FROM made SEMI JOIN own USING (place)")
        rows, every = reviews["place"].searchsorted(made["place"]), np.arange(len(reviews))
        columns = ids.get_indexer(pd.Index(made["point_id"]))
        cells = np.append(rows, every), np.append(columns, np.full_like(every, len(ids)))
        belongs = items.get_indexer(pd.Index(reviews["item_id"])), every
        yield Design(
            sparse.csr_array((np.ones(len(cells[0])), cells), (len(every), len(ids) + 1)),
            sparse.csr_array((np.ones(len(every)), belongs), (len(items), len(every))),
            reviews["score"].to_numpy(float),
        )


def _summed(terms: Iterable[tuple[Any, ...]]) -> tuple[Any, ...]:
    return reduce(lambda sums, more: tuple(map(add, sums, more)), terms)
