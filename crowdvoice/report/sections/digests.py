"""Each item's digest, and the reviews of it that are worth reading whole."""

import pandas as pd

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import HANDFUL, Record, grouped, records

MAX_SENTENCES = 15
REVIEWS_A_SIDE = 2
REVIEW_COLUMNS = ["row", "domain", "item", "id", "language", "rating", "rating_max", "label", "day"]
SHOWN = ", ".join(REVIEW_COLUMNS)
SIDED = """
    SELECT *, coalesce(label, if(rating IS NULL, is_positive, NULL)) AS side FROM own
    WHERE side IS NOT NULL AND credibility > 0
"""
# Copies share their credibility, so the newest stands for them.
BEST = f"""
    SELECT {SHOWN}, if(side = 1, 'positive', 'critical') AS side FROM own WHERE row IN (
        SELECT row FROM (SELECT item, side, credibility, min(row) AS row FROM own GROUP BY ALL)
        QUALIFY row_number() OVER (PARTITION BY item, side ORDER BY credibility DESC)
            <= {REVIEWS_A_SIDE}
    ) ORDER BY credibility DESC, row
"""


def digest_spans(insights: Insights, items: pd.DataFrame) -> pd.DataFrame:
    """The sentences of the items' digests. A digest is those, with a space between each two."""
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
    found = pd.DataFrame(spans, columns=["item", "review_id", "start", "end", "text"])
    about = insights.find(found["review_id"].tolist())[REVIEW_COLUMNS].drop(columns="item")
    return found.assign(field="text").join(about, on="review_id", how="inner")


def digest_sentences(spans: pd.DataFrame, texts: pd.DataFrame) -> dict[str, list[list[Record]]]:
    """By item: the sentences of each review that its digest quotes."""
    wholes = spans[["row"]].merge(texts)["text"]
    # A stale digest may quote a review that has since been revised.
    is_true = [
        whole[start:end] == said
        for whole, (start, end, said) in zip(
            wholes, spans[["start", "end", "text"]].to_numpy(), strict=True
        )
    ]
    voices: dict[str, list[list[Record]]] = {}
    for (item, _), own in grouped(spans.loc[is_true], "item", "row").items():
        voices.setdefault(item, []).append(own)
    return voices


def few_reviews(insights: Insights, items: pd.DataFrame) -> pd.DataFrame:
    """Every review of the items that have only a handful."""
    small = items.loc[items["reviews"] < HANDFUL, "item"]
    return insights.reviews.among("item", small).rows(f"SELECT {SHOWN} FROM own ORDER BY row")


def best_reviews(insights: Insights, items: pd.DataFrame) -> pd.DataFrame:
    """With their `side`, which a review takes from its stars, or with none from its text."""
    return insights.reviews.among("item", items["item"]).changed(SIDED).rows(BEST)


def by_item_and_side(reviews: pd.DataFrame) -> dict[str, dict[str, list[Record]]]:
    chosen: dict[str, dict[str, list[Record]]] = {}
    for review in records(reviews):
        chosen.setdefault(review["item"], {}).setdefault(review["side"], []).append(review)
    return chosen
