"""Each item's most credible positive and critical reviews, for its card in the report."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from crowdvoice.core.files import read_parquet, to_frame
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.items import excerpted, reviews_by_id

REVIEWS_A_SIDE = 2
POSITIVE, CRITICAL, EITHER = "Most credible positive", "Most credible critical", "Most credible"


def add_credible_reviews(cards: list[dict[str, Any]], insights: Path) -> None:
    """Give each card `credible`: from a heading to its reviews, best first."""
    chosen = _choose(cards, insights)
    reviews = reviews_by_id(insights, {each for ids in chosen.values() for each in ids})
    for card in cards:
        card["credible"] = {
            side: [excerpted(reviews[each]) for each in ids]
            for side in (POSITIVE, CRITICAL, EITHER)
            if (ids := chosen.get((card["domain"], card["item_id"], side)))
        }


def _choose(cards: list[dict[str, Any]], insights: Path) -> dict[tuple[str, ...], list[str]]:
    """Review ids by item and side. An item with no positive or critical review has one list."""
    chosen: dict[tuple[str, ...], list[str]] = defaultdict(list)
    if not cards or not (insights / "rank.parquet").exists():
        return chosen
    ranks = to_frame(read_parquet(insights / "rank.parquet"))
    labels = to_frame(read_parquet(insights / "reviews.parquet", [*ITEM_KEY, "review_id", "label"]))
    # The join also drops what a stale ranking names and the store no longer holds.
    rows = ranks[~ranks["is_noise"]].merge(pd.DataFrame(cards)[ITEM_KEY]).merge(labels)
    rows["side"] = rows["label"].map({1: POSITIVE, 0: CRITICAL}).fillna(EITHER)
    has_sides = rows.groupby(ITEM_KEY)["label"].transform("count") > 0
    sided = rows[~has_sides | rows["label"].notna()].sort_values("rank")
    # Copies share their credibility.
    distinct = sided.drop_duplicates([*ITEM_KEY, "credibility"])
    best = distinct.groupby([*ITEM_KEY, "side"]).head(REVIEWS_A_SIDE)
    for *key, review_id in best[[*ITEM_KEY, "side", "review_id"]].itertuples(index=False):
        chosen[tuple(key)].append(review_id)
    return chosen
