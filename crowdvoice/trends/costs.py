"""What each point costs in rating: least squares on the points made, within each item."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

# An item's own level counts as if so many more reviews had the domain's. Otherwise a file with
# one review an item would say nothing.
ITEM_PRIOR_REVIEWS = 2
# It only splits the effect of points that always come together.
RIDGE = 0.01
# Fewer rated reviews than this give a point no cost.
LEAST_REVIEWS = 3
Z_95 = 1.96
COST_COLUMNS = ["rating_cost", "rating_cost_low", "rating_cost_high"]

Floats = NDArray[np.float64]


def ratings_of(reviews: pd.DataFrame) -> "pd.Series[float]":
    """On each domain's largest scale. A domain with only labels has 1 for a good one, else 0."""
    domains = reviews.groupby("domain")
    shares = reviews["rating"] / reviews["rating_max"]
    ratings = (shares * domains["rating_max"].transform("max")).fillna(reviews["rating"])
    is_rated = domains["rating"].transform("count") > 0
    return ratings.where(is_rated, reviews["label"].astype(float))


def estimate_costs(made: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """By `point_id`: its `effect` on the rating of a review that makes it, and its costs.

    `made` has a row for each review and point. `reviews` have their `score` from `ratings_of`.
    """
    found = [
        pd.DataFrame(
            index=pd.Index([], dtype="str"), columns=["effect", *COST_COLUMNS], dtype=float
        )
    ]
    for _, rated in reviews.dropna(subset="score").groupby("domain"):
        rows = pd.Index(rated["review_id"]).get_indexer(pd.Index(made["review_id"]))
        columns, ids = pd.factorize(made.loc[rows >= 0, "point_id"])
        if not len(ids) or rated["score"].nunique() < 2:
            continue
        points = sparse.csr_array(
            (np.ones(len(columns)), (rows[rows >= 0], columns)), (len(rated), len(ids))
        )
        fit = regress(points, pd.factorize(rated["item_id"])[0], rated["score"].to_numpy(float))
        counts = points.sum(axis=0)
        bounds = fit.effects[:, None] + Z_95 * np.outer(fit.errors, [0, 1, -1])
        costs = pd.DataFrame(-bounds * counts[:, None] / len(rated), ids.astype(str), COST_COLUMNS)
        found.append(costs.assign(effect=fit.effects)[counts >= LEAST_REVIEWS])
    return pd.concat(found).rename_axis("point_id")


@dataclass(frozen=True)
class Fit:
    effects: Floats
    errors: Floats


def regress(points: sparse.csr_array, items: NDArray[np.intp], ratings: Floats) -> Fit:
    """The items' levels are absorbed, so the work grows with the points and not with the items.

    A standard error is the larger of the classical one and White's. Ratings vary more among
    complaints, which only White's allows for, but it is too small where a few reviews agree.
    """
    design = sparse.hstack([points, np.ones((len(items), 1))], format="csr")
    members = sparse.csr_array((np.ones(len(items)), (items, np.arange(len(items)))))
    shrink = 1 / (members.sum(axis=1) + ITEM_PRIOR_REVIEWS)
    sums = members @ design
    means = sparse.diags_array(shrink) @ sums

    def within(values: Floats) -> Floats:
        centred: Floats = values - (shrink * (members @ values))[items]
        return centred

    gram = (design.T @ design - sums.T @ means).toarray()
    inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram)))
    effects = inverse @ (design.T @ within(ratings))
    residuals = ratings - design @ effects
    spare = max(len(ratings) - len(gram), 1)
    classical = inverse.diagonal() * (residuals @ within(residuals)) / spare

    squares = within(residuals) ** 2
    weighted = sparse.diags_array(squares) @ design
    cross = (members @ weighted).T @ means
    of_means = means.T @ sparse.diags_array(members @ squares) @ means
    meat = (design.T @ weighted - cross - cross.T + of_means).toarray()
    robust = (inverse @ meat @ inverse).diagonal() * len(ratings) / spare
    return Fit(effects[:-1], np.sqrt(np.maximum(classical, robust).clip(min=0))[:-1])
