"""The published tables as the report reads them: distinct reviews, newest first, numbered.

Frames hold numbers and categories. `texts.py` streams what the reviews say.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdvoice.config.stages import ReportSettings
from crowdvoice.core.files import read_json
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.analysed import why_not_analysed
from crowdvoice.report.names import readable, short_names
from crowdvoice.report.splits import SPLIT_COLUMNS, Splits, find_splits
from crowdvoice.report.wording import choose_language
from crowdvoice.trends.changes import Trends
from crowdvoice.trends.costs import estimate_costs, ratings_of
from crowdvoice.trends.counts import POINT_KEY, stances
from crowdvoice.trends.periods import days_of
from crowdvoice.trends.points import tabulate_points

BY_REVIEW = ("sentiment", "rank", "headline", "themes")
# A quote that the report's reader can read is worth this much more.
OWN_LANGUAGE_BONUS = 0.1

Places = NDArray[np.intp]


@dataclass(frozen=True)
class Insights:
    """`unscored` has, by capability, the ids of the reviews that its table does not speak for."""

    folder: Path
    settings: ReportSettings
    unscored: Mapping[str, "pd.Series[str]"] = field(default_factory=dict)

    @cached_property
    def stored(self) -> pa.Table:
        """The ids of duplicates too."""
        return read_parquet(self.folder / "reviews.parquet", ["review_id", "duplicate_of"])

    @cached_property
    def reviews(self) -> pd.DataFrame:
        """The index is the `row` that links name, which also stands in for the `review_id`.

        `place` is a review's number in the table's own order, and `item` the key of its item.
        Every share is of those with `is_analysed`. The others have a `why_not_analysed`.
        """
        columns = ["rating", "rating_max", "label", "grade", "posted_at"]
        rows = self._read_coded("reviews", [*ITEM_KEY, "source", "language"], columns)
        rows = rows[self._is_distinct].reset_index(drop=True)
        ages = pa.table({"posted_at": rows["posted_at"], "review_id": self._ids})
        with ThreadPoolExecutor(1) as thread:
            newest = [(name, "descending") for name in ages.column_names]
            sorting = thread.submit(pc.sort_indices, ages, newest)
            facts = self.manifest["capabilities"].get("themes", {}).get("facts")
            reasons = why_not_analysed(rows["language"], self._is_unscored("themes"), facts)
            # Outside English and Chinese, rank mistakes shared words like "the" for agreement.
            is_readable = pd.isna(why_not_analysed(rows["language"]))
            rows = rows.assign(
                is_analysed=pd.isna(reasons),
                why_not_analysed=reasons,
                p_positive=self._scores("sentiment", "p_positive"),
                is_positive=self._sides(),
                credibility=np.where(is_readable, self._scores("rank", "credibility"), np.nan),
                item=self._items_of(rows),
                score=ratings_of(rows),
            )
        rows = rows.take(sorting.result().to_numpy()).reset_index(names="place")
        share = rows["rating"] / rows["rating_max"]
        return rows.assign(row=rows.index, review_id=rows.index, day=days_of(rows), share=share)

    @cached_property
    def analysed(self) -> pd.DataFrame:
        """The reviews that themes are counted in, with the columns that they are counted by."""
        columns = ["review_id", *ITEM_KEY, "item", "posted_at", "day", "score", "label"]
        return self.reviews.loc[self.reviews["is_analysed"], columns]

    @cached_property
    def items(self) -> pd.DataFrame:
        """Largest first. A page is named by `item`, a hash, never by a user's text."""
        items = to_frame(read_parquet(self.folder / "items.parquet"))
        keys = [hash_values(*key)[:12] for key in items[ITEM_KEY].itertuples(index=False)]
        order = ["reviews", "name", *ITEM_KEY]
        names = items["name"].map(readable)
        is_shared = items.assign(name=names).duplicated(["domain", "name"], keep=False)
        names = names.mask(is_shared, names + " (" + items["item_id"] + ")")
        short = names.map(short_names(names.tolist()))
        named = items.assign(item=pd.Series(keys, dtype=str), name=names, short_name=short)
        return named.sort_values(order, ascending=[False, True, True, True], ignore_index=True)

    @cached_property
    def splits(self) -> Splits:
        """By column, in order of `row`."""
        table = self._read("reviews", [*SPLIT_COLUMNS, "extra"]).filter(self._is_distinct)
        rows = to_frame(table.take(self.reviews["place"].to_numpy()))
        return find_splits(rows.assign(item=self.reviews["item"]), self.settings.by)

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """In order of `place`. The index keeps the order of their own table."""
        coded = ["field", *POINT_KEY, "sentiment"]
        numeric = ["start", "end", "p_positive", "is_request", "quotability"]
        found = self._read_coded("themes", coded, numeric)
        places = self._places["themes"]
        known = np.flatnonzero(places >= 0)
        known = known[self.reviews["is_analysed"].to_numpy()[self.rows_at(places[known])]]
        order = known[places[known].argsort(kind="stable")]
        own = places[order].astype(np.intp)
        rows = self.rows_at(own)
        return found.take(order).assign(place=own, row=rows, review_id=rows)

    @cached_property
    def taken(self) -> pd.DataFrame:
        return stances(self.mentions)

    @cached_property
    def made(self) -> pd.DataFrame:
        return stances(self.mentions, POINT_KEY)

    @property
    def has_points(self) -> bool:
        return len(self.made) > 0

    @cached_property
    def subjects(self) -> pd.DataFrame:
        """What groups and periods are compared by: the stances on points, or else on themes."""
        if self.has_points:
            return self.made.rename(columns={"point_id": "subject", "point": "name"})
        complaints = self.taken[self.taken["negative"]].reset_index(drop=True)
        return complaints.rename(columns={"theme_id": "subject", "theme": "name"})

    @cached_property
    def quotable(self) -> pd.DataFrame:
        """The points' opinions, best first. Two of one `size` and merit are nearly always alike."""
        columns = ["row", "field", "start", "end", "point_id", "sentiment", "quotability"]
        opinions = self.mentions[columns].dropna(subset="point_id")
        owned = opinions.join(self.reviews[["domain", "item", "language"]], on="row")
        merit = owned["quotability"] + OWN_LANGUAGE_BONUS * (owned.pop("language") == self.language)
        rows = owned.assign(quotability=merit, size=owned["end"] - owned["start"])
        return rows.sort_values("quotability", ascending=False, kind="stable")

    @cached_property
    def language(self) -> str:
        """Of the report's own wording."""
        return choose_language(self.settings.language, self.reviews["language"])

    @cached_property
    def costs(self) -> pd.DataFrame:
        return estimate_costs(self.made, self.analysed)

    @cached_property
    def points(self) -> pd.DataFrame:
        return tabulate_points(self.made, self.analysed, self.costs)

    @cached_property
    def trends(self) -> Trends:
        return Trends(self.taken, self.made, self.analysed, self.costs["effect"], self.settings)

    @cached_property
    def headlines(self) -> pa.Array:
        """In order of `place`."""
        found = self._column("headline", "headline").combine_chunks()
        rows = self._rows_in("headline")
        return found.take(pa.array(rows, mask=rows < 0))

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_json(self.folder / "manifest.json")

    def table(self, name: str, columns: list[str]) -> pd.DataFrame:
        """Empty if the capability published nothing."""
        return to_frame(self._read(name, columns))

    def id_of(self, row: int) -> str:
        review_id: str = self._ids[int(self._places_by_row[row])].as_py()
        return review_id

    def rows_at(self, places: Places) -> Places:
        return self._rows[places]

    def rows_of(self, review_ids: Sequence[str]) -> Places:
        """For a few ids. A duplicate has its original's row, and a review that has gone has -1."""
        at = _find(pa.array(review_ids, pa.string()), self.stored["review_id"])
        found = self.stored.take(pa.array(at, mask=at < 0))
        places = _find(pc.coalesce(found["duplicate_of"], found["review_id"]), self._ids)
        return np.where(places >= 0, self.rows_at(places), -1)

    @cached_property
    def _is_distinct(self) -> NDArray[np.bool_]:
        return np.asarray(self.stored["duplicate_of"].is_null())

    @cached_property
    def _ids(self) -> pa.Array:
        return self.stored["review_id"].filter(self._is_distinct).combine_chunks()

    @cached_property
    def _places_by_row(self) -> Places:
        return self.reviews["place"].to_numpy()

    @cached_property
    def _rows(self) -> Places:
        places = self._places_by_row
        rows = np.empty_like(places)
        rows[places] = np.arange(len(places))
        return rows

    @cached_property
    def _places(self) -> dict[str, Places]:
        """Of each table's rows: -1 for a duplicate, or a review that has since gone or changed."""
        ids = [self._column(name, "review_id") for name in BY_REVIEW]
        # Together, since hashing the reviews' own ids is much of the cost.
        together = pa.chunked_array([chunk for each in ids for chunk in each.chunks], pa.string())
        places = np.asarray(pc.index_in(together, self._ids).fill_null(-1))
        ends = np.cumsum([len(each) for each in ids])
        return {
            name: np.where(np.append(self._is_unscored(name), True)[own], -1, own)
            for name, own in zip(BY_REVIEW, np.split(places, ends[:-1]), strict=True)
        }

    def _is_unscored(self, name: str) -> NDArray[np.bool_]:
        """For each `place`."""
        if not (self.folder / f"{name}.parquet").exists():
            return np.ones(len(self._ids), bool)
        return np.asarray(pc.is_in(self._ids, pa.array(self.unscored.get(name, []), pa.string())))

    def _rows_in(self, name: str) -> Places:
        """For each `place`, its row in a table that has one a review, or -1."""
        places, rows = self._places[name], np.full(len(self._ids), -1)
        rows[places[places >= 0]] = np.flatnonzero(places >= 0)
        return rows

    def _scores(self, name: str, column: str) -> NDArray[np.float64]:
        scores = np.asarray(self._column(name, column).cast(pa.float64()))
        return np.append(scores, np.nan)[self._rows_in(name)]

    def _sides(self) -> NDArray[np.float64]:
        """1 for a positive review, 0 for a negative one, and NaN for one with no sentiment."""
        sides = pc.equal(self._column("sentiment", "sentiment"), "positive").cast(pa.float64())
        return np.append(np.asarray(sides), np.nan)[self._rows_in("sentiment")]

    def _items_of(self, reviews: pd.DataFrame) -> pd.Categorical:
        """The codes are places in `items`."""
        known, own = (pd.MultiIndex.from_frame(each[ITEM_KEY]) for each in (self.items, reviews))
        return pd.Categorical.from_codes(known.get_indexer(own), pd.Index(self.items["item"]))

    def _column(self, name: str, column: str) -> pa.ChunkedArray:
        return self._read(name, [column])[column]

    def _read(self, name: str, columns: list[str]) -> pa.Table:
        path = self.folder / f"{name}.parquet"
        nothing = pa.schema((column, pa.string()) for column in columns).empty_table()
        return read_parquet(path, columns) if path.exists() else nothing

    def _read_coded(self, name: str, coded: list[str], numeric: list[str]) -> pd.DataFrame:
        """The `coded` columns as categories, which sort as their texts do."""
        path = self.folder / f"{name}.parquet"
        if not path.exists():
            kinds = dict.fromkeys(coded, "category") | dict.fromkeys(numeric, "int32")
            return self.table(name, [*coded, *numeric]).astype(kinds)
        rows = to_frame(read_parquet(path, [*coded, *numeric], categories=coded))
        for column in coded:
            categories = rows[column].cat.categories.sort_values()
            rows[column] = rows[column].cat.reorder_categories(categories)
        return rows


def _find(few: pa.Array, many: pa.Array) -> Places:
    """Where each of the few is among the many, or -1. Only the few are held in a hash table."""
    hits = np.flatnonzero(pc.is_in(many, few))
    return np.append(hits, -1).take(np.asarray(pc.index_in(few, many.take(hits)).fill_null(-1)))
