"""Points, themes and ratings that moved in the latest periods."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from crowdvoice.config.stages import ReportSettings
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.trends.counts import POINT_KEY, THEME_KEY
from crowdvoice.trends.onsets import find_onsets
from crowdvoice.trends.periods import Windows, windows_to_test
from crowdvoice.trends.reviews import Reviews
from crowdvoice.trends.significance import compare, threshold
from crowdvoice.trends.stretches import Counts

# The chance that a run reports anything at all when nothing has changed.
FALSE_ALARMS = 0.025
# Each is a count, out of another.
MEASURES = {
    "complaints": ("negative", "out_of"),
    "mentions": ("reviews", "out_of"),
    "sentiment": ("negative", "reviews"),
}
RATING = "rating"
# A point accounts for a change in rating from this share of it on.
LEAST_ACCOUNTED = 0.1
COUNT_COLUMNS = ("before", "before_of", "after", "after_of")
WINDOW_COLUMNS = ("before_from", "after_from", "after_to")
CHANGES_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in (*ITEM_KEY, *THEME_KEY, "measure", "direction")),
        *((name, pa.date32()) for name in WINDOW_COLUMNS),
        *((name, pa.int64()) for name in COUNT_COLUMNS),
        ("p_value", pa.float64()),
        *((name, pa.string()) for name in ("point_id", "point")),
        ("began", pa.date32()),
        ("is_new", pa.bool_()),
    ]
)

Test = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Trends:
    """Among `reviews` that were analysed, each with its `day` and `score`.

    Attributes:
        effects: by point, what it does to the rating of a review that makes it.
    """

    reviews: Reviews
    effects: "pd.Series[float]"
    settings: ReportSettings

    @cached_property
    def daily(self) -> dict[str, "pd.Series[int]"]:
        """By domain, the number of reviews of each day."""
        sizes = self.reviews.totals(["domain", "day"], reviews="count(*)").set_index("day")
        return {str(domain): own["reviews"] for domain, own in sizes.groupby("domain")}

    @cached_property
    def _counts(self) -> dict[tuple[str, Windows], Counts]:
        """By domain, for each pair of periods that is tested."""
        found: dict[tuple[str, Windows], Counts] = {}
        for domain, daily in self.daily.items():
            if spans := windows_to_test(daily, self.settings):
                counts = Counts.by_stretch(self.reviews.where("domain = {}", domain), spans)
                found |= {(domain, windows): counts.by_side(windows) for windows in spans}
        return found

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Those whose counts are large enough to show a change, and whether one `is_found`."""
        tests = [
            own.assign(domain=domain, **vars(windows))
            for (domain, windows), counts in self._counts.items()
            if len(own := _tests(counts))
        ]
        if not tests:
            return pd.DataFrame(columns=CHANGES_SCHEMA.names).assign(is_found=False)
        every = pd.concat(tests, ignore_index=True)
        limit = threshold(every["least_p"], FALSE_ALARMS)
        return every.assign(is_found=every["p_value"] <= limit)[every["least_p"] <= limit]

    @cached_property
    def changes(self) -> pd.DataFrame:
        """Each in the periods that show it best.

        A row with no `item_id` is for all the domain's items that have reviews in both periods.
        """
        found = self.tests[self.tests["is_found"]].sort_values("p_value", kind="stable")
        best = found.drop_duplicates([*ITEM_KEY, "theme_id", "point_id", "measure"])
        stories = self._onsets(best)
        for at, change in best[best["measure"] == RATING].to_dict("index").items():
            chief = self.accounting_for(change)[:1]
            stories[at] = {name: value for name in POINT_KEY for value in chief[name]}
        rows = [each | stories.get(at, {}) for at, each in best.to_dict("index").items()]
        kinds = dict.fromkeys(["item_id", *POINT_KEY], "str") | {
            "began": "M8[s]",
            "is_new": "boolean",
        }
        return pd.DataFrame(rows, columns=CHANGES_SCHEMA.names).astype(kinds)

    def accounting_for(self, change: dict[Any, Any]) -> pd.DataFrame:
        """The complaints behind a change in rating, the largest `rating_change` first."""
        windows = Windows(*(pd.Timestamp(change[name]) for name in WINDOW_COLUMNS))
        sided, item = self._counts[change["domain"], windows], change["item_id"]
        sizes, counts = (
            each if pd.isna(item) else each[each["item_id"] == item]
            for each in (sided.sizes, sided.complaints)
        )
        out_of = counts["side"].map(sizes.groupby("side")["reviews"].sum())
        shares = np.where(counts["side"], 1, -1) * counts["reviews"] / out_of
        effects = self.effects.reindex(counts["point_id"].astype(str)).to_numpy()
        parts = counts.assign(rating_change=shares * effects)
        sums = parts.groupby(POINT_KEY, as_index=False)[["rating_change"]].sum()
        moved = change["after"] / change["after_of"] - change["before"] / change["before_of"]
        accounted = sums["rating_change"] / moved
        order = accounted[accounted >= LEAST_ACCOUNTED].sort_values(ascending=False).index
        chief: pd.DataFrame = sums.loc[order]
        return chief

    def _onsets(self, changes: pd.DataFrame) -> dict[Hashable, dict[str, Any]]:
        """By row, for each complaint that rose. Those of the same periods share their queries."""
        rises = changes[changes["point_id"].notna() & (changes["direction"] == "up")]
        groups = rises.groupby(["domain", rises["item_id"].notna(), *WINDOW_COLUMNS])
        found: dict[Hashable, dict[str, Any]] = {}
        for _, own in groups:
            first = own.iloc[0]
            windows = Windows(*first[list(WINDOW_COLUMNS)])
            key = own[["item_id", "point_id"]].dropna(axis="columns")
            onsets = find_onsets(self.reviews, first["domain"], windows, key)
            found.update(zip(own.index, onsets, strict=True))
        return found


def _tests(counts: Counts) -> pd.DataFrame:
    """Those that could succeed."""
    items = pd.Index(counts.sizes["item_id"][::2].tolist())
    scopes = np.array([*items, None], object)
    # With one item, the test of all would repeat its own.
    is_wanted = pd.notna(scopes) | (len(items) > 1)
    columns: dict[str, list[NDArray[Any]]] = defaultdict(list)
    for names, test in _each_test(counts, items) if len(items) else ():
        is_able = is_wanted & (test["least_p"] <= FALSE_ALARMS)
        for name in (*POINT_KEY, "measure"):
            columns[name].append(np.full(is_able.sum(), names.get(name), object))
        for name, column in (test | {"item_id": scopes}).items():
            columns[name].append(column[is_able])
    return pd.DataFrame({name: np.concatenate(pieces) for name, pieces in columns.items()})


def _each_test(sided: Counts, items: pd.Index) -> Iterator[tuple[dict[str, Any], Test]]:
    def numbered(rows: pd.DataFrame) -> pd.DataFrame:
        places = items.get_indexer(pd.Index(rows["item_id"]))
        return rows.assign(cell=2 * places + rows["side"].to_numpy(int))

    sizes = sided.sizes["reviews"].to_numpy()
    counts = {"out_of": sizes}
    for subjects, key, measures in (
        (sided.themes, THEME_KEY, list(MEASURES)),
        (sided.complaints, POINT_KEY, ["complaints"]),
    ):
        for names, rows in numbered(subjects).groupby(key):
            for name in ("reviews", "negative"):
                counts[name] = np.bincount(rows["cell"], rows[name], len(sizes)).astype(int)
            for measure in measures:
                about = dict(zip(key, names, strict=True), measure=measure)
                yield about, _test(*(counts[name] for name in MEASURES[measure]))
    yield {"measure": RATING}, _test_of_ratings(numbered(sided.scores), len(sizes))


def _test(counts: NDArray[np.int64], out_of: NDArray[np.int64]) -> Test:
    """By cell: each item's earlier period, then its later one. The last entry is of all items."""
    columns = [each[side::2] for side in (0, 1) for each in (counts, out_of)]
    evidence = compare(*columns)
    totalled = (np.append(each, each.sum()) for each in columns)
    return {
        "direction": np.where(evidence.has_risen, "up", "down"),
        "p_value": evidence.p_value,
        "least_p": evidence.least_p,
        **dict(zip(COUNT_COLUMNS, totalled, strict=True)),
    }


def _test_of_ratings(rated: pd.DataFrame, size: int) -> Test:
    """It tests the share of ratings above their item's mean, and gives the ratings' sums."""
    cells, scores, counts = rated["cell"], rated["score"], rated["reviews"]
    totals, sizes = (x.groupby(cells // 2).transform("sum") for x in (scores * counts, counts))
    high, every, sums = (
        np.bincount(cells, counts * each, size) for each in (scores * sizes > totals, 1, scores)
    )
    test = _test(high.astype(int), every.astype(int))
    before, after = (np.append(sums[at::2], sums[at::2].sum()).round().astype(int) for at in (0, 1))
    rise = np.sign(after * test["before_of"] - before * test["after_of"])
    agrees = rise == np.where(test["direction"] == "up", 1, -1)
    return test | {
        "before": before,
        "after": after,
        "p_value": np.where(agrees, test["p_value"], 1),
    }


def drop_redundant(changes: pd.DataFrame) -> pd.DataFrame:
    """A change is told once: of a point and not its theme, of one item and not its domain."""
    is_rating = changes["measure"] == RATING
    of_points = changes["point_id"].notna() & ~is_rating
    scope = [changes[name] for name in (*ITEM_KEY, "theme_id")]
    has_a_point = of_points.groupby(scope, dropna=False).transform("any").astype(bool)
    subject = changes["point_id"].fillna(changes["theme_id"]).mask(is_rating, RATING)
    moved_items = changes.groupby([changes["domain"], subject])["item_id"].transform("nunique")
    is_one_items = changes["item_id"].isna() & (moved_items == 1)
    return changes[(is_rating | of_points | ~has_a_point) & ~is_one_items]
