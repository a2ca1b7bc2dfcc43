"""The columns that the report is split by, and each review's value of them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
import pandas as pd

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.hashing import hash_text
from crowdvoice.report.rendering import HANDFUL
from crowdvoice.report.wording import NOT_GIVEN

SPLIT_COLUMNS = ("source", "language", "rating", "label", "grade", "verified")
# The others are verdicts, by which any problem differs.
OFFERED_COLUMNS = ("source", "language", "verified")
MOST_OFFERED, SAMPLED_ROWS = 6, 20_000
# Of a column's filled cells, this share must be in groups that are large enough to compare.
LEAST_GROUPED = 0.5
# A column that says the same on more of its rows than this splits nothing.
MOST_ALIKE = 0.98
LONGEST_VALUE = 60
# Scores, amounts, dates and addresses are no groups. A version or a year may look like a number.
NO_GROUP = re.compile(r"[-+$€£¥]?[\d,]*\.?\d+%?|.*\d+[-/年]\d+[-/月]\d+.*|\w+://.*|[\[{].*")
NUMBERED_GROUPS = re.compile("version|build|release|year|版本")

# By name, whether a column is among those that `extra` keeps.
Splits = dict[str, bool]


def find_splits(sample: pd.DataFrame, named: str | None) -> Splits:
    """The column that the user named, and then those that suit, the fullest first."""
    others = {_plain(name): name for name in (*OFFERED_COLUMNS, *_kept_names(sample["extra"]))}
    names = [named] if named else []
    offered = [name for key, name in others.items() if key not in map(_plain, names)]
    kept = _kept_values(sample, [*names, *offered])[1]
    every = {name: name not in SPLIT_COLUMNS or any(own) for name, own in kept.items()}
    values = values_of(sample, every)
    suited = [name for name in offered if _suits(name, values[column_of(name)], sample["item"])]
    suited.sort(key=lambda name: (values[column_of(name)] == NOT_GIVEN).sum())
    return {name: every[name] for name in (*names, *suited[:MOST_OFFERED])}


def column_of(split: str) -> str:
    """Where the report's reviews have their values of it. A user's name stays out of queries."""
    return f"by_{hash_text(split)}"


def find_column(extras: Iterable["pd.Series[str]"], column: str) -> str:
    """Its name as `extra` keeps it or, failing that, as the schema has it."""
    kept = sorted({name for each in extras for name in _kept_names(each)})
    known = {_plain(name): name for name in (*SPLIT_COLUMNS, *kept)}
    if _plain(column) not in known:
        raise UserError(
            f"The reviews have no column {column!r} to split by. "
            + suggest(column, known.values())
            + " A column that was withheld as personal data needs --keep."
        )
    return known[_plain(column)]


def _suits(name: str, values: "pd.Categorical[str]", items: "pd.Series[str]") -> bool:
    filled = pd.DataFrame({"value": values, "item": items.array})[values != NOT_GIVEN]
    sizes = filled["value"].astype(str).value_counts()
    groups = sizes[sizes >= HANDFUL]
    if len(groups) < 2 or groups.sum() < LEAST_GROUPED * len(filled):
        return False
    if groups.max() > MOST_ALIKE * len(filled) or groups.index.str.len().max() > LONGEST_VALUE:
        return False
    if len(filled.drop_duplicates()) == len(sizes) == filled["item"].nunique():
        return False  # It is the item by another name.
    are_no_groups = [bool(NO_GROUP.fullmatch(value)) for value in groups.index]
    return bool(np.mean(are_no_groups) < 0.5 or NUMBERED_GROUPS.search(_plain(name)))


def values_of(reviews: pd.DataFrame, splits: Splits) -> dict[str, "pd.Categorical[str]"]:
    """By `column_of` each."""
    codes, kept = _kept_values(reviews, [name for name, is_kept in splits.items() if is_kept])
    found = {}
    for name, is_kept in splits.items():
        own, values = codes, kept.get(name, [])
        if not is_kept:
            own, distinct = pd.factorize(reviews[name])
            values = distinct.tolist()
        # A missing value has the code -1, and so takes the last name.
        shown = [_shown(each) or NOT_GIVEN for each in (*values, None)]
        found[column_of(name)] = pd.Categorical(shown)[np.asarray(own)].remove_unused_categories()
    return found


def _kept_values(reviews: pd.DataFrame, names: Sequence[str]) -> tuple[Any, dict[str, list[Any]]]:
    """Each review's code among the distinct `extra`s, and by name what each of those holds."""
    codes, extras = pd.factorize(reviews["extra"])
    kept: dict[str, list[Any]] = {name: [] for name in names}
    for extra in map(orjson.loads, extras.tolist() if names else ()):
        cells = {_plain(name): value for name, value in extra.items()}
        for name, values in kept.items():
            values.append(cells.get(_plain(name)))
    return codes, kept


def _shown(value: object) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def _kept_names(extras: "pd.Series[str]") -> Iterable[str]:
    names = {name for extra in extras.dropna().unique() for name in orjson.loads(extra)}
    # The pages keep the name "item" for the split by the items themselves.
    return sorted({"Item" if name == "item" else name for name in names})


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name
