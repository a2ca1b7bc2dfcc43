"""Themes whose share or sentiment moved in the last complete period."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.settings import ReportSettings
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
    """A row with no `item_id` is for all the domain's items that have reviews in both periods."""
    tests = []
    for domain, rows in reviews.groupby("domain"):
        if windows := choose_windows(days_of(rows), settings):
            compared = in_both_periods(rows.assign(side=windows.side_of(days_of(rows))))
            tests += [
                {"domain": domain, **vars(windows), **test} for test in _tests(taken, compared)
            ]
    limit = threshold([test["least_p"] for test in tests], FALSE_ALARMS)
    found = [test for test in tests if test["p_value"] <= limit]
    return pd.DataFrame(found, columns=CHANGES_SCHEMA.names).sort_values("p_value", kind="stable")


def in_both_periods(reviews: pd.DataFrame) -> pd.DataFrame:
    """The reviews with a `side`, of the items that have some on each."""
    sided = reviews.dropna(subset="side")
    return sided[sided.groupby("item_id")["side"].transform("nunique") == 2]


def _tests(taken: pd.DataFrame, reviews: pd.DataFrame) -> Iterator[dict[str, Any]]:
    items, places = np.unique(reviews["item_id"].to_numpy(str), return_inverse=True)
    cells = reviews.assign(cell=2 * places + reviews["side"].astype(int))
    sizes = np.bincount(cells["cell"], minlength=2 * len(items))
    for (theme_id, theme), rows in count_themes(taken, cells, ["cell"]).groupby(THEME_KEY):
        counts = {"out_of": sizes}
        for name in ("reviews", "negative"):
            counts[name] = np.bincount(rows["cell"], rows[name], len(sizes)).astype(int)
        scopes: dict[str | None, slice] = {
            str(items[at]): slice(at, at + 1) for at in np.unique(rows["cell"] // 2)
        }
        if len(items) > 1:
            scopes[None] = slice(None)
        for measure, (count, out_of) in MEASURES.items():
            columns = [counts[name][side::2] for side in (0, 1) for name in (count, out_of)]
            for item, scope in scopes.items():
                own = [column[scope] for column in columns]
                evidence = compare(*own)
                if evidence.least_p <= FALSE_ALARMS:
                    yield {
                        **{
                            "item_id": item,
                            "theme_id": theme_id,
                            "theme": theme,
                            "measure": measure,
                        },
                        **{"direction": "up" if evidence.has_risen else "down", **vars(evidence)},
                        **dict(zip(COUNT_COLUMNS, (each.sum() for each in own), strict=True)),
                    }
