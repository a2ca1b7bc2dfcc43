"""The report's sentiment section: each domain's sources, and reviews at odds with their stars."""

from pathlib import Path
from typing import Any

import pandas as pd

from crowdvoice.core.files import read_json, read_parquet, to_frame
from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.report.items import excerpted, reviews_by_id

# The text disagrees with its stars if it gives their side less than this probability.
DISAGREEMENT = 0.1
SHOWN_A_DOMAIN = 8
MAX_DOMAINS = 30


def describe_polarity(insights: Path) -> list[dict[str, Any]]:
    """The largest domains first. Empty if no sentiment is published."""
    if not (insights / "sentiment.parquet").exists():
        return []
    columns = ["review_id", "domain", "language", "label", "duplicate_of"]
    reviews = to_frame(read_parquet(insights / "reviews.parquet", columns))
    judged = reviews["duplicate_of"].isna() & reviews["language"].isin(SUPPORTED_LANGUAGES)
    rows = reviews[judged].merge(to_frame(read_parquet(insights / "sentiment.parquet")))
    rows["agreement"] = (1 - (rows["p_positive"] - rows["label"].astype(float)).abs()).round(4)
    facts = read_json(insights / "manifest.json")["capabilities"]["sentiment"]["facts"]
    groups = sorted(rows.groupby("domain"), key=lambda group: -len(group[1]))[:MAX_DOMAINS]
    domains = [_describe(str(name), own, facts["source_weights"]) for name, own in groups]
    quoted = reviews_by_id(insights, {each for domain in domains for each in domain["shown"]})
    for domain in domains:
        shown = domain["shown"].items()
        domain["shown"] = [excerpted(quoted[each]) | {"p_positive": p} for each, p in shown]
    return domains


def _describe(name: str, rows: pd.DataFrame, weights: dict[str, Any]) -> dict[str, Any]:
    odd = rows[rows["agreement"] < DISAGREEMENT].sort_values(["agreement", "review_id"])
    return {
        "name": name,
        "reviews": len(rows),
        "positive": int((rows["sentiment"] == "positive").sum()),
        "labelled": int(rows["label"].count()),
        "disagreeing": len(odd),
        "sources": sorted(weights.get(name, {}).items(), key=lambda pair: -pair[1]),
        "shown": odd[:SHOWN_A_DOMAIN].set_index("review_id")["p_positive"].to_dict(),
    }
