"""Shortlists the mentions that are best to quote, before any text is read.

A *contest* is among the mentions of one point or theme, in an item or in a whole domain.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from crowdvoice.core.ragged import Array, changes, last_where
from crowdvoice.report.insights import Insights
from crowdvoice.report.sections.digests import SHOWN

SPAN = ["row", "field", "start", "end", "sentiment", "turn"]
DESCRIBED = f"""
    SELECT {SHOWN}, field, start, "end", sentiment, contest, merit
    FROM own JOIN {{}} USING (row)
    ORDER BY merit DESC, turn, contest
"""


def shortlist(
    insights: Insights,
    contests: pd.DataFrame,
    merits: Callable[[pd.DataFrame], Array],
    judged_by: Sequence[str],
    most: int,
) -> pd.DataFrame:
    """For each of the `contests` its best few, with its columns and their reviews'. Best first.

    A mention takes part if it has a contest's values. `merits` is given the columns `judged_by`.
    """
    key, floors = contests.columns.tolist(), np.full(len(contests), -np.inf)

    def entries() -> Iterator[pd.DataFrame]:
        numbers = pd.Index(_cells(contests.astype(insights.mentions.kinds[key].to_dict())))
        for rows in insights.mentions.read([*{*key, *SPAN, *judged_by}]):
            contest = numbers.get_indexer(pd.Index(_cells(rows[key])))
            own = rows.assign(contest=contest)[contest >= 0]
            own = own[[*SPAN, "contest"]].assign(merit=merits(own))
            yield own[own["merit"] >= floors[own["contest"]]]

    found = insights.reviews.rows(DESCRIBED, _leaders(entries(), most, floors))
    about = contests.drop(columns=found.columns, errors="ignore").reset_index(drop=True)
    return found.join(about, on="contest")


def _cells(rows: pd.DataFrame) -> Array:
    """One number for each row's categories."""
    columns = [column.cat for _, column in rows.items()]
    sizes = [len(each.categories) + 1 for each in columns]
    return np.asarray(np.ravel_multi_index([each.codes for each in columns], sizes, "wrap"))


def _leaders(entries: Iterable[pd.DataFrame], most: int, floors: Array) -> pd.DataFrame:
    """It raises each contest's floor to the merit that a later entry would need."""
    held, kept = list[pd.DataFrame](), 0
    for rows in entries:
        held.append(rows)
        if sum(map(len, held)) >= 2 * kept:
            held = [_best(pd.concat(held), most, floors)]
            kept = len(held[0])
    return _best(pd.concat(held), most, floors)


def _best(rows: pd.DataFrame, most: int, floors: Array) -> pd.DataFrame:
    """Two of one size and merit are mostly alike, so only the first counts."""
    rows = rows.take(np.lexsort((rows["turn"], -rows["merit"], rows["contest"])))
    sized = rows[["contest", "merit"]].assign(size=rows["end"] - rows["start"])
    rows = rows[~sized.duplicated().to_numpy()]
    contest = rows["contest"].to_numpy()
    ranks = np.arange(1, len(rows) + 1) - last_where(changes(contest))
    floors[contest[ranks == most]] = rows["merit"].to_numpy()[ranks == most]
    return rows[ranks <= most]


def spoken(mentions: pd.DataFrame, texts: pd.DataFrame) -> list[tuple[str, int, int]]:
    """For each, the title or text that it is in, and its start and end there."""
    own = mentions[["row"]].merge(texts[["row", "title", "text"]], how="left")
    wholes = own["text"].mask((mentions["field"] == "title").to_numpy(), own["title"])
    places = (mentions[name].tolist() for name in ("start", "end"))
    return list(zip(wholes.tolist(), *places, strict=True))
