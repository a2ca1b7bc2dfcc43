"""The published tables as the report reads them: a batch at a time, so that any store fits.

`joining.py` makes the batches, and `texts.py` streams what their reviews say.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from crowdvoice.config.stages import ReportSettings
from crowdvoice.core.database import ROWS_A_BATCH
from crowdvoice.core.files import read_json
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.ids import are_among
from crowdvoice.core.parquet import iter_parquet, read_parquet, to_frame
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.joining import SCORES, Joining, distinct_reviews
from crowdvoice.report.names import readable, short_names
from crowdvoice.report.shelf import shelve
from crowdvoice.report.splits import SAMPLED_ROWS, SPLIT_COLUMNS, Splits, find_column, find_splits
from crowdvoice.report.wording import choose_language
from crowdvoice.trends.batches import Batch, Batches, made, taken
from crowdvoice.trends.changes import Trends
from crowdvoice.trends.costs import estimate_costs
from crowdvoice.trends.points import tabulate_points

# The capabilities whose tables the report reads.
READ_TABLES = frozenset([*SCORES, "digest", "suggest"])


@dataclass(frozen=True)
class Insights:
    """`unscored` has, by capability, the ids of the reviews that its table does not speak for."""

    folder: Path
    settings: ReportSettings
    unscored: Mapping[str, "pd.Series[str]"] = field(default_factory=dict)

    @cached_property
    def batches(self) -> list[Batch]:
        facts = self.manifest["capabilities"].get("themes", {}).get("facts")
        joining = Joining(self.folder, self.items, self.splits, self.unscored, facts)
        return shelve(joining.batches(), self.folder)

    @cached_property
    def reviews(self) -> Batches:
        """The distinct ones, each with the key of its `item`.

        Every share is of those with `is_analysed`. The others have a `why_not_analysed`.
        """
        return Batches(self.batches, itemgetter("reviews"))

    @cached_property
    def analysed(self) -> Batches:
        """The reviews that themes are counted in, with the columns that they are counted by."""
        return Batches(self.batches, itemgetter("analysed"))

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
    def count(self) -> int:
        """Of the distinct reviews."""
        return int(self.items["reviews"].sum())

    @cached_property
    def splits(self) -> Splits:
        """They are judged by reviews that are spread evenly over the table."""
        named = self.settings.by and find_column(
            (x["extra"].to_pandas() for x in distinct_reviews(self.folder, ["extra"])),
            self.settings.by,
        )
        step = max(-(-self.count // SAMPLED_ROWS), 1)
        tables = distinct_reviews(self.folder, [*ITEM_KEY, *SPLIT_COLUMNS, "extra"])
        sample = to_frame(pa.concat_tables(each[::step] for each in tables))
        return find_splits(sample.merge(self.items[[*ITEM_KEY, "item"]], how="left"), named)

    @cached_property
    def has_points(self) -> bool:
        return len(self.points) > 0

    def subjects(self, batch: Batch) -> pd.DataFrame:
        """What groups and periods are compared by: the stances on points, or else on themes."""
        if self.has_points:
            return made(batch).rename(columns={"point_id": "subject", "point": "name"})
        themes = taken(batch).rename(columns={"theme_id": "subject", "theme": "name"})
        return themes[themes["negative"]]

    @cached_property
    def language(self) -> str:
        """Of the report's own wording."""
        return choose_language(self.settings.language, self.reviews.sizes("language"))

    @cached_property
    def costs(self) -> pd.DataFrame:
        return estimate_costs(self.analysed)

    @cached_property
    def points(self) -> pd.DataFrame:
        return tabulate_points(self.analysed, self.costs)

    @cached_property
    def themes(self) -> pd.DataFrame:
        """Their counts in each domain."""
        return self.analysed.count(taken, ["domain"])

    @cached_property
    def trends(self) -> Trends:
        return Trends(self.analysed, self.costs["effect"], self.settings)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_json(self.folder / "manifest.json")

    def table(self, name: str, columns: list[str]) -> pd.DataFrame:
        """Empty if the capability published nothing."""
        path = self.folder / f"{name}.parquet"
        nothing = pa.schema((column, pa.string()) for column in columns).empty_table()
        return to_frame(read_parquet(path, columns) if path.exists() else nothing)

    def find(self, review_ids: Sequence[str]) -> pd.DataFrame:
        """A few reviews by id, with its original for a duplicate. One that is gone has no row."""
        columns = ["review_id", "duplicate_of"]
        stored = iter_parquet(self.folder / "reviews.parquet", columns, ROWS_A_BATCH)
        asked = to_frame(pa.concat_tables(x.filter(are_among(x[0], review_ids)) for x in stored))
        ids = asked["duplicate_of"].fillna(asked["review_id"])
        found = self.reviews.chosen(lambda rows: rows[are_among(rows["id"], ids)])
        return ids.set_axis(asked["review_id"]).to_frame("id").join(found.set_index("id"), on="id")
