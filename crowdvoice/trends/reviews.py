"""Some of a store's reviews as a query, which DuckDB answers in bounded memory.

The table `reviews` numbers them by their `place`. The tables `taken` and `made` have a row for
each review and theme, and for each review and point: its *stance*, negative or positive or both.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from crowdvoice.core.database import Database
from crowdvoice.core.ragged import paired
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.trends.counts import POINT_KEY, THEME_KEY

TAKEN, MADE, COMPLAINTS = "FROM taken", "FROM made", "FROM made WHERE negative"
COUNT = """
    FROM (
        SELECT {by}, {key}, count(*) AS reviews, count(*) FILTER (negative) AS negative,
            count(*) FILTER (positive) AS positive
        FROM (SELECT place, {by} FROM own) JOIN ({stances}) USING (place) GROUP BY ALL
    ) AS counts
    JOIN (SELECT {by}, count(*) AS out_of FROM own GROUP BY ALL) AS sizes ON {same}
    SELECT counts.*, out_of ORDER BY ALL
"""


def add_reviews(database: Database, reviews: pd.DataFrame, mentions: pd.DataFrame) -> None:
    """Both have the review's `place`, which no review that was added before has."""
    database.append("reviews", reviews)
    sides = {side: mentions["sentiment"] == side for side in ("negative", "positive")}
    asking = {"is_request": mentions["is_request"].fillna(False)}
    database.append("taken", _stances(mentions, THEME_KEY, sides))
    database.append("made", _stances(mentions, POINT_KEY, sides | asking))


def _stances(
    mentions: pd.DataFrame, key: list[str], flags: Mapping[str, "pd.Series[bool]"]
) -> pd.DataFrame:
    """A flag holds of a review's stance if it does of any of its mentions."""
    subjects = pd.factorize(mentions[key[0]])[0]
    at = np.flatnonzero(subjects >= 0)
    cells = paired(mentions["place"].to_numpy()[at], subjects[at])
    _, firsts, stance = np.unique(cells, return_index=True, return_inverse=True)
    holds = {x: np.bincount(stance, own.to_numpy(bool)[at]) > 0 for x, own in flags.items()}
    return mentions[["place", *key]].take(at[firsts]).assign(**holds)


@dataclass(frozen=True)
class Reviews:
    """A query calls them `own`, and has a `{}` for each value or DataFrame that it is given."""

    database: Database
    query: str = "FROM reviews"
    values: Mapping[str, object] = field(default_factory=dict)

    @classmethod
    def of(cls, database: Database, reviews: pd.DataFrame, mentions: pd.DataFrame) -> "Reviews":
        """Both have a `review_id`, and the reviews their `day` and `score`."""
        places = pd.Index(reviews["review_id"]).get_indexer(pd.Index(mentions["review_id"]))
        own = mentions[[*POINT_KEY, "sentiment", "is_request"]].assign(place=places)[places >= 0]
        numbered = reviews[[*ITEM_KEY, "day", "score"]].assign(place=range(len(reviews)))
        add_reviews(database, numbered, own)
        return cls(database)

    def changed(self, query: str, *values: object) -> "Reviews":
        given = {f"given{at}": each for at, each in enumerate(values, len(self.values))}
        slots = (x if isinstance(each, pd.DataFrame) else f"${x}" for x, each in given.items())
        whole = f"WITH own AS NOT MATERIALIZED ({self.query}) {query.format(*slots)}"
        return Reviews(self.database, whole, {**self.values, **given})

    def where(self, condition: str, *values: object) -> "Reviews":
        return self.changed(f"FROM own WHERE {condition}", *values)

    def among(self, column: str, values: Iterable[str]) -> "Reviews":
        return self.where(
            f"{column} IN (FROM {{}})", pd.DataFrame({column: list(values)}, dtype=str)
        )

    def rows(self, query: str, *values: object) -> pd.DataFrame:
        asked = self.changed(query, *values)
        table = self.database.table(asked.query, **asked.values)
        frame: pd.DataFrame = table.to_pandas(types_mapper={pa.int8(): pd.Int8Dtype()}.get)
        return frame

    def totals(self, by: Sequence[str], **figures: str) -> pd.DataFrame:
        """For each group that has no null, in sorted order. Each figure is an aggregate."""
        columns = ", ".join([*by, *(f"{how} AS {name}" for name, how in figures.items())])
        known = " AND ".join(f"{name} IS NOT NULL" for name in by)
        return self.rows(f"SELECT {columns} FROM own WHERE {known} GROUP BY ALL ORDER BY ALL")

    def sizes(self, by: str) -> "pd.Series[int]":
        return self.totals([by], reviews="count(*)").set_index(by)["reviews"]

    def count(
        self, stances: str, by: Sequence[str], key: Sequence[str] = THEME_KEY
    ) -> pd.DataFrame:
        """For each group and each theme or point, the `reviews` that raise it, `out_of` how many.

        Some of those are `negative`, and some `positive`. The rows are in sorted order.
        """
        same = " AND ".join(f"counts.{x} IS NOT DISTINCT FROM sizes.{x}" for x in by)
        return self.rows(
            COUNT.format(by=", ".join(by), key=", ".join(key), stances=stances, same=same)
        )
