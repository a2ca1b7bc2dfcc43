"""The data behind the review browser: a small index of the reviews, and their texts in shards.

They are scripts, since a page opened from disk may load a script and nothing else. Shards keep
the order of the table, so a search within an item loads few of them.
"""

from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_hexdigest

from crowdvoice.core.ids import strings
from crowdvoice.core.streams import rebatched
from crowdvoice.core.tallies import concatenated
from crowdvoice.report.analysed import REASONS
from crowdvoice.report.insights import Insights
from crowdvoice.report.names import short_names
from crowdvoice.report.pages import Pages
from crowdvoice.report.rendering import Record, records
from crowdvoice.report.sections.sentiment import disagrees_with_stars
from crowdvoice.report.splits import column_of
from crowdvoice.report.texts import at_places, headlines_of, shown_headlines, stream_texts
from crowdvoice.report.wording import NOT_GIVEN, Wording
from crowdvoice.trends.batches import Batch

# Of a larger store it holds the newest. A search through so many takes 1 GB of a browser's memory.
MOST_BROWSED = 1_000_000
ROWS_A_SHARD, CELLS_A_SPAN = 1000, 5
INDEXED_COLUMNS = [
    *("item", "language", "why_not_analysed", "day", "rating", "rating_max", "label"),
    *("p_positive", "is_positive", "credibility"),
]
EPOCH = pd.Timestamp("1970-01-01")


def write_browser_data(folder: Path, pages: Pages, wording: Wording) -> None:
    insights = pages.insights
    themes = insights.themes[["theme_id", "theme", "domain"]].drop_duplicates("theme_id")
    themes = themes.sort_values(["theme", "theme_id"])
    stamps = list(_write_shards(folder, insights, themes))
    index = _index(pages, themes, wording) | {"stamps": stamps}
    write_script(folder / "index.js", "const INDEX =", index)


def _held(batch: Batch) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Its reviews that the browser holds, and their mentions."""
    reviews, mentions = (x[x["row"] < MOST_BROWSED] for x in (batch["reviews"], batch["mentions"]))
    return reviews, mentions


def _index(pages: Pages, themes: pd.DataFrame, wording: Wording) -> Record:
    insights, frames, marked = pages.insights, [], list[Any]()
    for held, mentions in map(_held, insights.batches):
        columns = [*INDEXED_COLUMNS, *map(column_of, insights.splits)]
        frames.append(held[columns].take(held["place"].to_numpy().argsort()))
        marked.append(
            [mentions["row"], _marks(mentions, themes), _point_numbers(mentions, insights)]
        )
    reviews, items = concatenated(frames), insights.items
    reviews = reviews.assign(place=np.arange(len(reviews))).sort_index()
    rows, kinds, numbers = np.hstack(marked)
    mark_counts, marks = _by_row(rows, kinds, len(reviews))
    point_counts, points = _by_row(rows[numbers >= 0], numbers[numbers >= 0], len(reviews))
    listed = insights.points[["domain", "point_id", "point", "sentiment", "reviews"]]
    return {
        "notGiven": NOT_GIVEN,
        "shard": ROWS_A_SHARD,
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
            "odd": _packed(np.flatnonzero(disagrees_with_stars(reviews))),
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


def _write_shards(folder: Path, insights: Insights, themes: pd.DataFrame) -> Iterator[str]:
    """Yields each one's stamp, by which an open page tells that the report was replaced."""
    tables = (_written(*each, insights, themes) for each in stream_texts(insights, "review_id"))
    for number, rows in enumerate(rebatched(tables, ROWS_A_SHARD)):
        shard: Record = {name: strings(rows[name]) for name in ("id", "title", "text", "headline")}
        spans = rows["spans"].combine_chunks()
        cells = np.asarray(spans.flatten()).reshape(-1, CELLS_A_SPAN)
        places = np.repeat(np.arange(len(rows)), np.diff(spans.offsets) // CELLS_A_SPAN)
        shard["spans"] = np.column_stack([places, cells]).ravel()
        dumped = {name: _dumped(cells) for name, cells in shard.items()}
        stamp = xxh3_64_hexdigest(b"".join(dumped.values()))
        whole = {name: orjson.Fragment(each) for name, each in dumped.items()} | {"stamp": stamp}
        write_script(folder / f"{number}.js", f"SHARDS[{number}] =", whole)
        yield stamp


def _written(batch: Batch, texts: pa.Table, insights: Insights, themes: pd.DataFrame) -> pa.Table:
    """Of the reviews that the browser holds."""
    reviews, mentions = _held(batch)
    places = np.sort(reviews["place"])
    own = at_places(texts, places).rename_columns({"review_id": "id"})
    kinds = _marks(mentions, themes), _point_numbers(mentions, insights)
    cells = np.column_stack(
        [*kinds, mentions["field"] == "title", mentions["start"], mentions["end"]]
    )
    edges = np.append(mentions["place"].to_numpy().searchsorted(places), len(mentions))
    spans = pa.ListArray.from_arrays(CELLS_A_SPAN * edges, cells.ravel())
    headlines = shown_headlines(own, headlines_of(batch).take(places))
    return own.append_column("headline", headlines).append_column("spans", spans)


def _marks(mentions: pd.DataFrame, themes: pd.DataFrame) -> NDArray[np.intp]:
    """A mark is twice its theme's number, plus 1 for a complaint."""
    ids = mentions["theme_id"].cat
    numbers = pd.Index(themes["theme_id"].astype(str)).get_indexer(ids.categories)
    return np.asarray(2 * numbers[ids.codes] + (mentions["sentiment"] == "negative").to_numpy())


def _point_numbers(mentions: pd.DataFrame, insights: Insights) -> NDArray[np.intp]:
    """Places in the table of points, or -1."""
    ids = mentions["point_id"].cat
    numbers = pd.Index(insights.points["point_id"]).get_indexer(ids.categories)
    return np.asarray(np.append(numbers, -1)[ids.codes])


def _by_row(
    rows: NDArray[np.intp], values: NDArray[np.intp], size: int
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


def write_script(path: Path, head: str, content: object) -> None:
    with path.open("wb") as file:
        file.writelines([f"{head} ".encode(), _dumped(content), b";\n"])


def _dumped(content: object) -> bytes:
    return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
