"""The columns that the report is split by, and each review's value of them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import orjson
import pandas as pd

from crowdvoice.core.errors import UserError, suggest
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

Splits = dict[str, "pd.Categorical[str]"]


def find_splits(reviews: pd.DataFrame, by: str | None) -> Splits:
    """The column that the user named, and then those that suit, the fullest first."""
    named = [find_column(reviews, by)] if by else []
    sample = reviews.sample(min(len(reviews), SAMPLED_ROWS), random_state=0)
    others = {_plain(name): name for name in (*OFFERED_COLUMNS, *_kept_names(sample["extra"]))}
    tried = _values(sample, [x for key, x in others.items() if key not in map(_plain, named)])
    suited = [name for name, values in tried.items() if _suits(name, values, sample["item"])]
    suited.sort(key=lambda name: (tried[name] == NOT_GIVEN).sum())
    return _values(reviews, [*named, *suited[:MOST_OFFERED]])


def find_column(reviews: pd.DataFrame, column: str) -> str:
    """Its name as `extra` keeps it or, failing that, as the schema has it."""
    known = {_plain(name): name for name in (*SPLIT_COLUMNS, *_kept_names(reviews["extra"]))}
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


def _values(reviews: pd.DataFrame, names: Sequence[str]) -> Splits:
    codes, extras = pd.factorize(reviews["extra"])
    kept: dict[str, list[object]] = {_plain(name): [] for name in names}
    for extra in map(orjson.loads, extras.tolist() if names else ()):
        cells = {_plain(name): value for name, value in extra.items()}
        for key, values in kept.items():
            values.append(cells.get(key))
    splits = {}
    for name in names:
        own, values = codes, kept[_plain(name)]
        if name in SPLIT_COLUMNS and not any(values):
            own, distinct = pd.factorize(reviews[name])
            values = distinct.tolist()
        # A missing value has the code -1, and so takes the last name.
        shown = [_shown(each) or NOT_GIVEN for each in (*values, None)]
        splits[name] = pd.Categorical(shown)[np.asarray(own)].remove_unused_categories()
    return splits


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
