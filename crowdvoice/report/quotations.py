"""Each item's digest, and the reviews of it that are worth reading whole."""

import pandas as pd

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.insights import Insights, Record, grouped, records

MAX_SENTENCES = 15
REVIEWS_A_SIDE = 2
REVIEW_COLUMNS = [
    "row",
    "item",
    "title",
    "headline",
    "text",
    "language",
    "rating",
    "rating_max",
    "day",
]


def digests(insights: Insights, items: pd.DataFrame) -> dict[str, list[Record]]:
    """By item: its sentences. A digest is those, with a space between each two."""
    spans = []
    table = insights.table("digest", [*ITEM_KEY, "digest", "sentences"])
    for item, digest, own in table.merge(items[[*ITEM_KEY, "item"]])[
        ["item", "digest", "sentences"]
    ].to_numpy():
        at = 0
        for span in own[:MAX_SENTENCES]:
            said = digest[at : at + span["end"] - span["start"]]
            spans.append({"item": item, **span, "text": said})
            at += len(said) + 1
    rows = pd.DataFrame(spans, columns=["item", "review_id", "start", "end", "text"]).astype(
        {"review_id": str}
    )
    stored = insights.stored[["review_id", "duplicate_of"]]
    rows = rows.merge(stored).assign(
        review_id=lambda each: each["duplicate_of"].fillna(each["review_id"])
    )
    rows = rows.merge(
        insights.reviews[["review_id", "row", "language", "text"]].rename(columns={"text": "whole"})
    )
    # A stale digest may quote a review that has since gone or been revised.
    is_true = [
        whole[start:end] == said
        for whole, start, end, said in rows[["whole", "start", "end", "text"]].to_numpy()
    ]
    return grouped(rows.loc[is_true].drop(columns="whole").assign(field="text"), "item")


def best_reviews(insights: Insights, items: pd.DataFrame) -> dict[str, dict[str, list[Record]]]:
    """By item and heading. A review takes its side from its stars, or with none from its text."""
    reviews = insights.reviews
    rows = reviews[reviews["item"].isin(items["item"]) & (reviews["credibility"] > 0)]
    by_text = (
        (rows["p_positive"] >= 0.5)
        .astype(float)
        .where(rows["p_positive"].notna() & rows["rating"].isna())
    )
    sides = rows["label"].astype(float).fillna(by_text).map({1: "positive", 0: "critical"})
    ordered = rows.assign(side=sides).sort_values("credibility", ascending=False, kind="stable")
    # Copies share their credibility.
    best = (
        ordered.drop_duplicates(["item", "credibility"])
        .groupby(["item", "side"])
        .head(REVIEWS_A_SIDE)
    )
    chosen: dict[str, dict[str, list[Record]]] = {}
    for review in records(best[[*REVIEW_COLUMNS, "side"]]):
        chosen.setdefault(review["item"], {}).setdefault(review["side"], []).append(review)
    return chosen
