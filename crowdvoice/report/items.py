"""Each item's card in the report: its counts, and its digest with the reviews behind it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.files import iter_parquet, read_parquet, to_frame
from crowdvoice.core.schema import ITEM_KEY

# These keep the page small enough to open; the tables hold everything.
MAX_ITEMS_A_DOMAIN = 200
MAX_ITEMS = 1000
MAX_QUOTES = 15
CONTEXT_CHARACTERS = 700
OPENING_CHARACTERS = 160
MAX_CHARACTERS = 1500


@dataclass(frozen=True)
class Quotation:
    """A digest's sentence, with the text of its review on either side."""

    before: str
    text: str
    after: str
    review: dict[str, Any]


def summarise_items(items: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """The items, largest first, with figures over these distinct reviews."""
    marked = reviews.assign(
        share=reviews["rating"] / reviews["rating_max"],
        positive=reviews["label"] == 1,
        negative=reviews["label"] == 0,
    )
    figures = marked.groupby(ITEM_KEY, as_index=False).agg(
        share=("share", "mean"),
        rating_max=("rating_max", "max"),
        positive=("positive", "sum"),
        negative=("negative", "sum"),
        first=("posted_at", "min"),
        last=("posted_at", "max"),
    )
    # Where an item's scale changed, each rating counts as its share of the largest scale.
    figures["rating"] = figures["share"] * figures["rating_max"]
    ordered = items.merge(figures, how="left", on=ITEM_KEY).sort_values(
        ["reviews", "name", *ITEM_KEY], ascending=[False, True, True, True]
    )
    return ordered.reset_index(drop=True)


def item_cards(items: pd.DataFrame, insights: Path) -> list[dict[str, Any]]:
    """A card for each of the largest items. The domains take turns, so each has its largest."""
    turn = items.groupby("domain").cumcount()
    shown = turn[turn < MAX_ITEMS_A_DOMAIN].sort_values(kind="stable").index[:MAX_ITEMS]
    cards = _records(items.loc[shown.sort_values()])
    spans = _digest_spans(insights, {(card["domain"], card["item_id"]) for card in cards})
    quoted = {span["review_id"] for each in spans.values() for span in each[:MAX_QUOTES]}
    reviews = reviews_by_id(insights, quoted)
    for card in cards:
        own = spans.get((card["domain"], card["item_id"]), [])
        # A stale digest may quote a review that has since gone or been revised.
        card["quotations"] = [
            _quotation(reviews[span["review_id"]], span)
            for span in own[:MAX_QUOTES]
            if span["text"] == reviews.get(span["review_id"], {}).get("text", "")[_slice(span)]
        ]
        card["more_quotations"] = len(own) - len(card["quotations"])
    return cards


def _digest_spans(insights: Path, keys: set[tuple[str, str]]) -> dict[tuple[str, str], list[Any]]:
    """Each digest's spans with their text. A digest is its sentences, a space between each two."""
    path = insights / "digest.parquet"
    spans = {}
    for row in read_parquet(path).to_pylist() if path.exists() else []:
        if (key := (row["domain"], row["item_id"])) in keys:
            at = 0
            for span in row["sentences"]:
                span["text"] = row["digest"][at : at + span["end"] - span["start"]]
                at += len(span["text"]) + 1
            spans[key] = row["sentences"]
    return spans


def reviews_by_id(insights: Path, ids: set[str]) -> dict[str, dict[str, Any]]:
    columns = ["review_id", "title", "text", "language", "rating", "rating_max", "posted_at"]
    wanted = pa.array(ids, pa.string())
    return {
        review["review_id"]: review
        for batch in iter_parquet(insights / "reviews.parquet", columns)
        for review in _records(to_frame(batch.filter(pc.is_in(batch["review_id"], wanted))))
    }


def excerpted(review: dict[str, Any]) -> dict[str, Any]:
    text = review["text"]
    return review | {"opening": _cut(text, OPENING_CHARACTERS), "text": _cut(text, MAX_CHARACTERS)}


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


def _quotation(review: dict[str, Any], span: dict[str, Any]) -> Quotation:
    before, after = review["text"][: span["start"]], review["text"][span["end"] :]
    if len(before) > CONTEXT_CHARACTERS:
        before = "…" + before[-CONTEXT_CHARACTERS:]
    if len(after) > CONTEXT_CHARACTERS:
        after = after[:CONTEXT_CHARACTERS] + "…"
    return Quotation(before, span["text"], after, review)


def _slice(span: dict[str, Any]) -> slice:
    return slice(span["start"], span["end"])


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """Rows with None for every kind of missing value, as the template expects."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
