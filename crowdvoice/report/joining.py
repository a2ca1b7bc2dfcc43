"""Joins the published tables, a partition at a time, into the tables that the report queries.

A distinct review's `place` is its number in their own order. Its `row` is its number with the
newest first, which links name. Its `review_id` is called `id`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from crowdvoice.core.database import Database
from crowdvoice.core.parquet import as_dataset, read_parquet, to_frame
from crowdvoice.core.preparation import PREPARED_SCHEMA
from crowdvoice.core.schema import ITEM_KEY, fields_of
from crowdvoice.core.streams import ahead
from crowdvoice.report.analysed import why_not_analysed
from crowdvoice.report.mentions import Mentions
from crowdvoice.report.published import CODED_MENTIONS, Published
from crowdvoice.report.splits import SPLIT_COLUMNS, Splits, values_of
from crowdvoice.trends.costs import ratings_of, scales_of
from crowdvoice.trends.periods import days_of
from crowdvoice.trends.reviews import Reviews, add_reviews

# The text disagrees with its stars if it gives their side less than this probability.
DISAGREEMENT = 0.1
KEPT_COLUMNS = ["source", "language", "rating", "rating_max", "label", "grade"]
OF_MENTIONS = ["place", "row", "domain", "item", "language", "credibility"]
RANKED_SCHEMA = pa.schema({"review_id": pa.string(), "credibility": pa.float64()})
AGES_SCHEMA = fields_of(PREPARED_SCHEMA, ["review_id", "posted_at", "duplicate_of"])
COPIES = "CREATE TABLE copies AS SELECT * EXCLUDE posted_at FROM ages WHERE duplicate_of NOTNULL"
NUMBERED = """
    CREATE TABLE numbered AS SELECT place, credibility,
        (row_number() OVER (ORDER BY posted_at DESC NULLS LAST, review_id DESC) - 1)::INT AS row
    FROM (SELECT *, (row_number() OVER () - 1)::INT AS place FROM ages WHERE duplicate_of IS NULL)
    LEFT JOIN ranked USING (review_id) ORDER BY place
"""
BETWEEN = "FROM numbered WHERE place >= $first AND place < $end ORDER BY place"


@dataclass(frozen=True)
class Joining:
    """`facts` are those of the themes model."""

    published: Published
    items: pd.DataFrame
    splits: Splits
    facts: Mapping[str, Any] | None

    def load(self, database: Database) -> tuple[Reviews, Mentions]:
        """The tables of `add_reviews`, and `copies` with the duplicates' originals."""
        published = self.published
        ages = as_dataset(published.files("reviews"), AGES_SCHEMA)
        database.run(NUMBERED, ages=ages, ranked=as_dataset(published.files("rank"), RANKED_SCHEMA))
        database.run(COPIES, ages=ages)
        numbered = (database.table(BETWEEN, first=x.start, end=x.stop) for x in published.places)
        waiting = Mentions(database.folder)
        for reviews, mentions in ahead(self._joined(*each) for each in enumerate(numbered)):
            add_reviews(database, reviews, mentions)
            waiting.add(mentions.drop(columns=["point", "theme", "is_request"]))
        database.run("DROP TABLE numbered")
        return Reviews(database), waiting

    def _joined(self, partition: int, numbered: pa.Table) -> tuple[pd.DataFrame, pd.DataFrame]:
        columns = ["review_id", *ITEM_KEY, *KEPT_COLUMNS, *SPLIT_COLUMNS, "posted_at", "extra"]
        stored = self.published.reviews_in(partition, list(dict.fromkeys(columns)))
        ids, rows = stored["review_id"], to_frame(stored).join(to_frame(numbered))
        sides = self.published.scores("sentiment", partition, ids).set_index("at")
        reviews = self._reviews(rows.join(sides))
        found = self.published.scores("themes", partition, ids)
        found = found[reviews["is_analysed"].to_numpy()[found["at"]]]
        about = reviews.astype({"language": "category"})
        own = {name: about[name].array.take(found["at"]) for name in OF_MENTIONS}
        named = {x: found[x].cat.set_categories(names) for x, names in self._names.items()}
        return reviews, found.drop(columns="at").assign(**own, **named).reset_index(drop=True)

    def _reviews(self, rows: pd.DataFrame) -> pd.DataFrame:
        is_unscored = ~self.published.speaks_for("themes", rows["review_id"])
        languages: Any = rows["language"].astype("category")
        reasons, label = why_not_analysed(languages, is_unscored, self.facts), rows["label"]
        is_positive = (rows["sentiment"] == "positive").astype(float)
        gap, day = (rows["p_positive"] - label.astype(float)).abs(), days_of(rows)
        items = self._item_places.get_indexer(pd.MultiIndex.from_frame(rows[ITEM_KEY]))
        return rows[["place", "row", *KEPT_COLUMNS, "p_positive"]].assign(
            **{name: column[items] for name, column in self._items.items()},
            **{name: x.astype(str) for name, x in values_of(rows, self.splits).items()},
            id=rows["review_id"],
            is_analysed=pd.isna(reasons),
            why_not_analysed=reasons,
            is_positive=is_positive.where(rows["sentiment"].notna()),
            disagrees=(gap > 1 - DISAGREEMENT) & (is_positive != label.astype(float)),
            # Outside English and Chinese, rank mistakes shared words like "the" for agreement.
            credibility=rows["credibility"].where(pd.isna(why_not_analysed(languages))),
            score=ratings_of(rows, self._scales),
            share=rows["rating"] / rows["rating_max"],
            day=day,
            is_timed=rows["posted_at"].dt.tz_localize(None) > day,
        )

    @cached_property
    def _scales(self) -> pd.DataFrame:
        return scales_of(map(to_frame, self.published.reviews(["domain", "rating", "rating_max"])))

    @cached_property
    def _item_places(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(self.items[ITEM_KEY])

    @cached_property
    def _items(self) -> dict[str, "pd.Categorical[str]"]:
        """The codes of `item` are places in `items`."""
        named = {name: pd.Categorical(self.items[name]) for name in ITEM_KEY}
        return named | {"item": pd.Categorical(self.items["item"], self.items["item"])}

    @cached_property
    def _names(self) -> dict[str, pd.Index]:
        """For each of the mentions' coded columns, sorted."""
        found: dict[str, set[str]] = {name: set() for name in CODED_MENTIONS}
        for path in self.published.files("themes"):
            table = read_parquet(path, CODED_MENTIONS, CODED_MENTIONS)
            for name, own in found.items():
                own.update(x for chunk in table[name].chunks for x in chunk.dictionary.to_pylist())
        return {name: pd.Index(sorted(own), dtype=str) for name, own in found.items()}
