"""The published tables as the report reads them.

`joining.py` loads a database and sets the mentions aside, and `texts.py` streams the texts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from crowdvoice.config.stages import ReportSettings
from crowdvoice.core.database import Database
from crowdvoice.core.files import read_json
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.joining import Joining
from crowdvoice.report.mentions import Mentions
from crowdvoice.report.names import readable, short_names
from crowdvoice.report.published import SCORES, Published
from crowdvoice.report.splits import SAMPLED_ROWS, SPLIT_COLUMNS, Splits, find_column, find_splits
from crowdvoice.report.wording import choose_language
from crowdvoice.trends.changes import Trends
from crowdvoice.trends.costs import estimate_costs
from crowdvoice.trends.points import tabulate_points
from crowdvoice.trends.reviews import MADE, TAKEN, Reviews

# The capabilities whose tables the report reads.
READ_TABLES = frozenset([*SCORES, "rank", "digest", "suggest"])
FOUND = """
    SELECT asked.review_id, own.* FROM {} AS asked LEFT JOIN copies USING (review_id)
    JOIN own ON id = coalesce(duplicate_of, asked.review_id) ORDER BY asked.review_id
"""


@dataclass(frozen=True)
class Insights:
    """`unscored` has, by capability, the ids of the reviews that its table does not speak for."""

    folder: Path
    settings: ReportSettings
    database: Database
    unscored: Mapping[str, "pd.Series[str]"] = field(default_factory=dict)

    @cached_property
    def published(self) -> Published:
        return Published(self.folder, self.unscored)

    @property
    def reviews(self) -> Reviews:
        """The distinct ones, each with the key of its `item`.

        Every share is of those with `is_analysed`. The others have a `why_not_analysed`.
        """
        return self._joined[0]

    @property
    def mentions(self) -> Mentions:
        return self._joined[1]

    @cached_property
    def _joined(self) -> tuple[Reviews, Mentions]:
        facts = self.manifest["capabilities"].get("themes", {}).get("facts")
        return Joining(self.published, self.items, self.splits, facts).load(self.database)

    @property
    def analysed(self) -> Reviews:
        return self.reviews.where("is_analysed")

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
            (x["extra"].to_pandas() for x in self.published.reviews(["extra"])),
            self.settings.by,
        )
        step = max(-(-self.count // SAMPLED_ROWS), 1)
        tables = self.published.reviews([*ITEM_KEY, *SPLIT_COLUMNS, "extra"])
        sample = to_frame(pa.concat_tables(each[::step] for each in tables))
        return find_splits(sample.merge(self.items[[*ITEM_KEY, "item"]], how="left"), named)

    @cached_property
    def has_points(self) -> bool:
        return len(self.reviews.rows(f"{MADE} LIMIT 1")) > 0

    @property
    def subjects(self) -> str:
        """What groups and periods are compared by: the stances on points, or else on themes."""
        if self.has_points:
            return "SELECT *, point_id AS subject, point AS name FROM made"
        return "SELECT *, theme_id AS subject, theme AS name FROM taken WHERE negative"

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
        return self.analysed.count(TAKEN, ["domain"])

    @cached_property
    def trends(self) -> Trends:
        return Trends(self.analysed, self.costs["effect"], self.settings)

    @cached_property
    def rated_domains(self) -> set[str]:
        return set(self.reviews.where("rating IS NOT NULL").sizes("domain").index)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return read_json(self.folder / "manifest.json")

    def table(self, name: str, columns: list[str]) -> pd.DataFrame:
        """Empty if the capability published nothing."""
        path = self.published.table(name)
        nothing = pa.schema((column, pa.string()) for column in columns).empty_table()
        return to_frame(read_parquet(path, columns) if path.exists() else nothing)

    def find(self, review_ids: Sequence[str]) -> pd.DataFrame:
        """A few reviews by id, with its original for a duplicate. One that is gone has no row."""
        asked = pd.DataFrame({"review_id": list(set(review_ids))}, dtype=str)
        return self.reviews.rows(FOUND, asked).set_index("review_id")
