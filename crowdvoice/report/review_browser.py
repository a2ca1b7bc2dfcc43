"""The review browser's index: what it filters by, for each review that it holds."""

from base64 import b64encode
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from crowdvoice.core.reuse import Reuse
from crowdvoice.report import shards
from crowdvoice.report.analysed import REASONS
from crowdvoice.report.names import short_names
from crowdvoice.report.pages import Pages
from crowdvoice.report.rendering import Record, records
from crowdvoice.report.scripts import write_script
from crowdvoice.report.splits import column_of
from crowdvoice.report.wording import NOT_GIVEN, Wording

INDEXED_COLUMNS = [
    *("item", "language", "why_not_analysed", "day", "rating", "rating_max", "label"),
    *("disagrees", "is_positive", "credibility", "place"),
]
MENTION_COLUMNS = ["place", "row", "theme_id", "point_id", "sentiment", "field", "start", "end"]
EPOCH = pd.Timestamp("1970-01-01")


def write_browser_data(folder: Path, pages: Pages, wording: Wording, reuse: Reuse | None) -> None:
    """With its shards."""
    insights, count = pages.insights, shards.browsed_count(pages.insights.count)
    columns = ", ".join([*INDEXED_COLUMNS, *map(column_of, insights.splits)])
    reviews = insights.reviews.rows(
        f"SELECT {columns} FROM own WHERE row < {{}} ORDER BY row", count
    )
    mentions = [each[each["row"] < count] for each in insights.mentions.read(MENTION_COLUMNS)]
    # From here on a review's place is where the shards hold it, as if all of them were full.
    order, stamps = reviews["place"].to_numpy().argsort(), list[str]()
    stored, places = reviews["place"].to_numpy()[order], np.empty(count, int)
    for partition, (own, said) in enumerate(zip(insights.published.places, mentions, strict=True)):
        held = slice(*stored.searchsorted([own.start, own.stop]))
        places[order[held]] = len(stamps) * shards.ROWS_A_SHARD + np.arange(held.stop - held.start)
        new = shards.Shards(insights.published, partition, stored[held], said, len(stamps))
        stamps += new.write(folder, reuse)
    index = _index(pages, reviews.assign(place=places), pd.concat(mentions), wording)
    write_script(folder / "index.js", "const INDEX =", index | {"stamps": stamps})


def _index(pages: Pages, reviews: pd.DataFrame, mentions: pd.DataFrame, wording: Wording) -> Record:
    insights, items = pages.insights, pages.insights.items
    themes = insights.themes[["theme_id", "theme", "domain"]].drop_duplicates("theme_id")
    themes = themes.sort_values(["theme", "theme_id"])
    theme_ids, point_ids = mentions["theme_id"].cat, mentions["point_id"].cat
    # The shards have codes, which do not change with the points' counts as these lists do.
    theme_numbers = pd.Index(themes["theme_id"].astype(str)).get_indexer(theme_ids.categories)
    point_numbers = pd.Index(insights.points["point_id"]).get_indexer(point_ids.categories)
    rows, numbers = mentions["row"].to_numpy(int), np.append(point_numbers, -1)[point_ids.codes]
    kinds = shards.marks_of(mentions, theme_numbers[theme_ids.codes])
    mark_counts, marks = _by_row(rows, kinds, len(reviews))
    point_counts, points = _by_row(rows[numbers >= 0], numbers[numbers >= 0], len(reviews))
    listed = insights.points[["domain", "point_id", "point", "sentiment", "reviews"]]
    return {
        "notGiven": NOT_GIVEN,
        "shard": shards.ROWS_A_SHARD,
        "languages": _split("language", pd.Categorical(reviews["language"]), wording),
        "splits": [
            _split(x, pd.Categorical(reviews[column_of(x)]), wording) for x in insights.splits
        ],
        "items": records(
            items[["item", "name", "short_name", "domain", "reviews"]].assign(
                paged=items["item"].isin(pages.items["item"])
            )
        ),
        "themes": records(themes),
        "themeNumbers": theme_numbers,
        "pointNumbers": point_numbers,
        "points": records(listed.assign(page=listed["point_id"].map(pages.point_pages))),
        "reasons": [None, *map(wording.gettext, REASONS.values())],
        "columns": {
            "place": _packed(reviews["place"]),
            "item": _packed(reviews["item"].cat.codes),
            "reason": _packed(reviews["why_not_analysed"].cat.codes + 1),
            "day": _coded((reviews["day"] - EPOCH).dt.days),
            "rating": _coded(reviews["rating"]),
            "scale": _coded(reviews["rating_max"]),
            "label": _coded(reviews["label"].astype(float)),
            "positive": _coded(reviews["is_positive"]),
            "credibility": _coded((1000 * reviews["credibility"]).round()),
            "odd": _packed(np.flatnonzero(reviews["disagrees"])),
            "markCounts": _packed(mark_counts),
            "marks": _packed(marks),
            "madeCounts": _packed(point_counts),
            "made": _packed(points),
        },
    }


def _split(column: str, values: "pd.Categorical[str]", wording: Wording) -> Record:
    names = [wording.value_name(value, column) for value in values.categories]
    return {
        "column": column,
        "title": wording.column_title(column),
        "values": list(values.categories),
        "names": names,
        "short_names": list(map(short_names(names).get, names)),
        "codes": _packed(values.codes),
    }


def _by_row(
    rows: NDArray[np.intp], values: NDArray[np.integer], size: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """How many distinct values each row has, and all of them in the rows' order."""
    width = values.max(initial=0) + 1
    pairs = np.sort(width * rows + values)
    own, distinct = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width)
    return np.bincount(own, minlength=size), distinct


def _coded(column: "pd.Series[Any]") -> Record:
    """Its distinct values, and each row's number among them. A missing one is written as null."""
    codes, values = pd.factorize(column.to_numpy(float), use_na_sentinel=False)
    return _packed(codes) | {"values": values}


def _packed(numbers: ArrayLike) -> Record:
    """Whole numbers in as few bytes as hold the largest."""
    whole = np.asarray(numbers)
    width = np.min_scalar_type(whole.max(initial=0)).itemsize
    return {"width": width, "base64": b64encode(whole.astype(f"<u{width}").tobytes()).decode()}
