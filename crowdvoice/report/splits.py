"""Each review's value of the column that the report is split by."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import orjson
import pandas as pd

from crowdvoice.core.errors import UserError, suggest

SPLIT_COLUMNS = ("source", "language", "rating", "label", "grade", "verified")
NOT_GIVEN = "(not given)"


def split_values(reviews: pd.DataFrame, column: str) -> "pd.Categorical[str]":
    """Of a column that `extra` keeps or, failing that, of the schema."""
    wanted = _plain(column)
    codes, extras = pd.factorize(reviews["extra"])
    values, kept = _kept_values(extras, wanted)
    if wanted not in map(_plain, kept):
        if wanted not in SPLIT_COLUMNS:
            by_plain = {_plain(name): name for name in (*SPLIT_COLUMNS, *sorted(kept))}
            raise UserError(
                f"The reviews have no column {column!r} to split by. "
                + suggest(column, by_plain.values())
                + " A column that was withheld as personal data needs --keep."
            )
        codes, distinct = pd.factorize(reviews[wanted])
        values = distinct.tolist()
    # A missing value has the code -1, and so takes the last name.
    names = [_shown(each) or NOT_GIVEN for each in (*values, None)]
    return pd.Categorical(names)[np.asarray(codes)].remove_unused_categories()


def _shown(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def _kept_values(extras: Iterable[str], wanted: str) -> tuple[list[object], set[str]]:
    """Each one's value under any spelling of the wanted name, and all the names that they hold."""
    values: list[object] = []
    kept: set[str] = set()
    for extra in map(orjson.loads, extras):
        kept.update(extra)
        spellings = [name for name in extra if _plain(name) == wanted]
        values.append(extra[min(spellings)] if spellings else None)
    return values, kept


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
