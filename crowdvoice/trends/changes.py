"""Themes whose share or sentiment moved in the last complete period."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from crowdvoice.config.stages import ReportSettings
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.trends.counts import THEME_KEY, count_themes
from crowdvoice.trends.periods import choose_windows, days_of
from crowdvoice.trends.significance import compare, threshold

# The chance that a run reports anything at all when nothing has changed.
FALSE_ALARMS = 0.025
# Each is a count, out of another.
MEASURES = {
    "complaints": ("negative", "out_of"),
    "mentions": ("reviews", "out_of"),
    "sentiment": ("negative", "reviews"),
}
COUNT_COLUMNS = ("before", "before_of", "after", "after_of")
CHANGES_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in (*ITEM_KEY, *THEME_KEY, "measure", "direction")),
        *((name, pa.date32()) for name in ("before_from", "after_from", "after_to")),
        *((name, pa.int64()) for name in COUNT_COLUMNS),
        ("p_value", pa.float64()),
    ]
)


def find_changes(
    taken: pd.DataFrame, reviews: pd.DataFrame, settings: ReportSettings
) -> pd.DataFrame:
    """Among `reviews` that were analysed.

    A row with no `item_id` is for all the domain's items that have some in both periods.
    """
    tests = run_tests(taken, reviews, settings)
    found: pd.DataFrame = tests.loc[tests["is_found"], CHANGES_SCHEMA.names]
    return found.sort_values("p_value", kind="stable", ignore_index=True)


def run_tests(taken: pd.DataFrame, reviews: pd.DataFrame, settings: ReportSettings) -> pd.DataFrame:
    """Those whose counts are large enough to show a change, and whether one `is_found`."""
    tests = []
    dated = reviews[["review_id", *ITEM_KEY]].assign(day=days_of(reviews))
    for domain, rows in dated.groupby("domain"):
        if windows := choose_windows(rows["day"], settings):
            compared = in_both_periods(rows.assign(side=windows.side_of(rows["day"])))
            if len(own := _tests(taken, compared)):
                tests.append(own.assign(domain=domain, **vars(windows)))
    if not tests:
        return pd.DataFrame(columns=CHANGES_SCHEMA.names).assign(is_found=False)
    every = pd.concat(tests, ignore_index=True)
    limit = threshold(every["least_p"], FALSE_ALARMS)
    return every.assign(is_found=every["p_value"] <= limit)[every["least_p"] <= limit]


def in_both_periods(reviews: pd.DataFrame) -> pd.DataFrame:
    """The reviews with a `side`, of the items that have some on each."""
    sided = reviews.dropna(subset="side")
    return sided[sided.groupby("item_id")["side"].transform("nunique") == 2]


def _tests(taken: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """Those that could succeed."""
    places, items = pd.factorize(reviews["item_id"], sort=True)
    cells = reviews.assign(cell=2 * places + reviews["side"].astype(int))
    sizes = np.bincount(cells["cell"], minlength=2 * len(items))
    scopes = np.array([*items, None], object)
    # With one item, the test of all would repeat its own.
    is_wanted = pd.notna(scopes) | (len(items) > 1)
    tests: dict[str, list[NDArray[Any]]] = defaultdict(list)
    for (theme_id, theme), rows in count_themes(taken, cells, ["cell"]).groupby(THEME_KEY):
        counts = {"out_of": sizes}
        for name in ("reviews", "negative"):
            counts[name] = np.bincount(rows["cell"], rows[name], len(sizes)).astype(int)
        for measure, (count, out_of) in MEASURES.items():
            columns = [counts[name][side::2] for side in (0, 1) for name in (count, out_of)]
            evidence = compare(*columns)
            names = {"theme_id": theme_id, "theme": theme, "measure": measure}
            totalled = (np.append(each, each.sum()) for each in columns)
            test = {
                "item_id": scopes,
                **{name: np.full(len(scopes), value, object) for name, value in names.items()},
                "direction": np.where(evidence.has_risen, "up", "down"),
                **vars(evidence),
                **dict(zip(COUNT_COLUMNS, totalled, strict=True)),
            }
            is_able = is_wanted & (evidence.least_p <= FALSE_ALARMS)
            for name, column in test.items():
                tests[name].append(column[is_able])
    return pd.DataFrame({name: np.concatenate(pieces) for name, pieces in tests.items()})


def drop_redundant_domain_changes(changes: pd.DataFrame) -> pd.DataFrame:
    """A theme that moved in just one item is not also told as the domain's change."""
    moved_items = changes.groupby(["domain", "theme_id"])["item_id"].transform("nunique")
    return changes[changes["item_id"].notna() | (moved_items != 1)]
