"""The data behind the review browser: a small index of every review, and their texts in shards.

They are scripts, since a page opened from disk may load a script and nothing else.
"""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from crowdvoice.report.insights import Insights
from crowdvoice.report.polarity import is_at_odds

ROWS_A_SHARD = 1000
EPOCH = pd.Timestamp("1970-01-01")


def write_browsing_data(folder: Path, insights: Insights, paged: Collection[str]) -> None:
    """`paged` are the items that have a page."""
    reviews, mentions, items = insights.reviews, insights.mentions, insights.items
    themes = (
        mentions[["theme_id", "theme", "domain"]].drop_duplicates("theme_id").sort_values("theme")
    )
    # A mark is twice its theme's number, plus 1 for a complaint.
    marks = 2 * pd.Index(themes["theme_id"]).get_indexer(pd.Index(mentions["theme_id"])) + (
        mentions["sentiment"] == "negative"
    )
    spans: dict[int, list[list[int]]] = defaultdict(list)
    columns = (
        mentions["row"],
        marks,
        (mentions["field"] == "title").astype(int),
        mentions["start"],
        mentions["end"],
    )
    for row, *span in zip(*(column.tolist() for column in columns), strict=True):
        spans[row].append(span)

    splits, split_names = pd.factorize(reviews["split"], sort=True)
    index = {
        "shard": ROWS_A_SHARD,
        "by": insights.settings.by,
        "splits": list(split_names),
        "items": items[["item", "name", "domain", "reviews"]]
        .assign(paged=items["item"].isin(paged))
        .to_dict("records"),
        "themes": themes.to_dict("records"),
        "item": pd.Index(items["item"]).get_indexer(pd.Index(reviews["item"])).tolist(),
        "day": _listed((reviews["day"] - EPOCH).dt.days),
        "rating": _listed(reviews["rating"]),
        "scale": _listed(reviews["rating_max"]),
        "positive": _listed(
            (reviews["p_positive"] >= 0.5).astype(float).where(reviews["p_positive"].notna())
        ),
        "credibility": _listed((1000 * reviews["credibility"]).round()),
        "odd": reviews["row"][is_at_odds(insights)].tolist(),
        "split": splits.tolist(),
        "marks": [sorted({span[0] for span in spans.get(row, ())}) for row in range(len(reviews))],
    }
    folder.mkdir()
    _write_script(folder / "index.js", "const INDEX =", index)
    texts = reviews[["review_id", "language", "title", "headline", "text"]].fillna("")
    for number, start in enumerate(range(0, len(texts), ROWS_A_SHARD)):
        rows = texts[start : start + ROWS_A_SHARD].itertuples()
        shard = [[*cells, spans.get(row, [])] for row, *cells in rows]
        _write_script(folder / f"{number}.js", f"SHARDS[{number}] =", shard)


def _listed(values: "pd.Series[Any]") -> list[float | None]:
    return [
        None if value != value else int(value) if value % 1 == 0 else value
        for value in values.astype(float)
    ]


def _write_script(path: Path, head: str, content: object) -> None:
    path.write_bytes(f"{head} ".encode() + orjson.dumps(content) + b";\n")
