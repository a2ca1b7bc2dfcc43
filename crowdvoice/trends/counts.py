"""Counts of distinct reviews by theme or point. One may both praise a theme and fault it.

A `review_id` may be any unique key. With numbers for ids and categories for names, all is quick.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from crowdvoice.core.schema import ITEM_KEY

THEME_KEY = ["theme_id", "theme"]
POINT_KEY = ["point_id", "point", *THEME_KEY]
SIDES = ("negative", "positive")
# With no more possible keys than this, counting them all is quicker than sorting the rows.
DENSE_KEYS_A_ROW = 4
COUNTS_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ITEM_KEY),
        ("month", pa.date32()),
        *((name, pa.string()) for name in THEME_KEY),
        *((name, pa.int64()) for name in ("reviews", "negative", "positive", "out_of")),
    ]
)


def stances(mentions: pd.DataFrame, key: list[str] = THEME_KEY) -> pd.DataFrame:
    """A row for each review and theme, with whether it is `negative` and whether `positive`.

    With `POINT_KEY`, the same for points.
    """
    rows = mentions[mentions[key[0]].notna()] if mentions[key[0]].hasnans else mentions
    groups, examples = number_groups(rows, ["review_id", key[0]])
    flags = {side: rows["sentiment"] == side for side in SIDES}
    flags["is_request"] = rows["is_request"].astype("boolean").fillna(False).astype(bool)
    sides = {name: np.bincount(groups, each) > 0 for name, each in flags.items()}
    return rows[["review_id", *key]].take(examples).reset_index(drop=True).assign(**sides)


def count_themes(
    taken: pd.DataFrame, reviews: pd.DataFrame, by: list[str], key: list[str] = THEME_KEY
) -> pd.DataFrame:
    """For each group of `reviews` and each theme that it raises. `taken` is from `stances`."""
    groups, examples = number_groups(reviews, by)
    at = pd.Index(reviews["review_id"]).get_indexer(pd.Index(taken["review_id"]))
    rows = taken.loc[at >= 0, [*key, *SIDES]].assign(group=groups[at[at >= 0]])
    cells, firsts = number_groups(rows, ["group", key[0]])
    own = rows["group"].to_numpy()[firsts]
    keys = reviews[by].take(examples[own]), rows[key].take(firsts)
    return pd.concat([each.reset_index(drop=True) for each in keys], axis=1).assign(
        reviews=np.bincount(cells),
        **{side: np.bincount(cells, rows[side]).astype(int) for side in SIDES},
        out_of=np.bincount(groups)[own],
    )


def number_groups(rows: pd.DataFrame, by: list[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each row's group, numbered in sorted order with nulls last, and one row of each group.

    This is `groupby(by).ngroup()`, which takes two to twelve times as long on millions of rows.
    """
    keys = np.zeros(len(rows), np.int64)
    for name in by:
        codes, size = _codes(rows[name])
        keys = keys * size + codes
    if keys.max(initial=0) < DENSE_KEYS_A_ROW * len(keys):
        groups = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    else:
        groups = np.unique(keys, return_inverse=True)[1]
    examples = np.empty(groups.max(initial=-1) + 1, np.intp)
    examples[groups] = np.arange(len(groups))
    return groups, examples


def are_listed(rows: pd.DataFrame, listed: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether each row agrees with one of the `listed` in all of its columns."""
    groups, examples = number_groups(rows, key := listed.columns.tolist())
    distinct = pd.MultiIndex.from_frame(rows[key].take(examples))
    return distinct.isin(pd.MultiIndex.from_frame(listed))[groups]


def _codes(column: "pd.Series[Any]") -> tuple[NDArray[np.intp], int]:
    """Numbers that sort as the values do, and a bound on them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, size = column.cat.codes.to_numpy(np.intp), len(column.cat.categories)
    elif column.dtype in (np.int32, np.int64) and column.min() >= 0:
        codes, size = column.to_numpy(np.intp), int(column.max()) + 1
    else:
        codes, values = pd.factorize(column, sort=True)
        size = len(values)
    return np.where(codes < 0, size, codes), size + 1
