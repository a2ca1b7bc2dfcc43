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
    rows = pd.concat([first, *others])
    functions = dict.fromkeys(rows.columns.drop(by), "sum") | dict(how or {})
    return rows.groupby(by, as_index=False, dropna=False).agg(functions)
