"""Figures by group that are made for one batch of rows at a time, and then added up."""

from collections.abc import Iterable, Mapping

import pandas as pd


def add_up(
    tallies: Iterable[pd.DataFrame], by: list[str], how: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """A row for each group, in sorted order. Each tally has that too, and there is at least one.

    Other columns are summed, unless `how` names another of pandas' functions for them.
    """
    first, *others = tallies
    if not others:
        return first
    rows = concatenated([first, *others])
    functions = dict.fromkeys(rows.columns.drop(by), "sum") | dict(how or {})
    return rows.groupby(by, as_index=False, dropna=False).agg(functions)


def concatenated(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Categories stay so, and small, even where the frames have different ones."""
    every = list(frames)
    for name, kind in every[0].dtypes.items():
        if isinstance(kind, pd.CategoricalDtype) and any(x[name].dtype != kind for x in every):
            names = kind.categories.append([x[name].cat.categories for x in every])
            every = [
                x.astype({name: pd.CategoricalDtype(names.unique().sort_values())}) for x in every
            ]
    return pd.concat(every)
