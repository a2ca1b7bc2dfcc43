"""Random opinions under the largest points, checked against a language model's verdicts on them."""

import json

import pandas as pd

from crowdvoice.bench.saved_runs import Row
from crowdvoice.bench.themes.own_sets import LABELS
from crowdvoice.core.hashing import hash_fraction

VERDICTS = LABELS / "verdicts.jsonl"
MENTION = ["review_id", "field", "start", "end", "point_id"]
POINTS, DRAWN = 10, 200


def draw(mentions: pd.DataFrame) -> pd.DataFrame:
    """Under the largest complaints. By hash, so that a change leaves most of the draw alone."""
    complaints = mentions[mentions["sentiment"] == "negative"]
    largest = complaints.groupby("point_id")["review_id"].nunique().nlargest(POINTS).index
    rows = complaints[complaints["point_id"].isin(largest)]
    lots = [hash_fraction(*each) for each in rows[MENTION[:-1]].astype(str).to_numpy().tolist()]
    return rows.assign(lot=lots).nsmallest(DRAWN, "lot")


def audit(mentions: pd.DataFrame) -> list[Row]:
    """A drawn opinion with no verdict counts as wrong. A point's id is the hash of its name."""
    lines = map(json.loads, VERDICTS.read_text("utf-8").splitlines())
    known = {tuple(mention): is_right for *mention, is_right in lines}
    drawn = [known.get(each) for each in draw(mentions)[MENTION].itertuples(index=False, name=None)]
    return [
        {"method": label, "percent": 100 * drawn.count(verdict) / max(len(drawn), 1)}
        for label, verdict in (
            ("say what their point's name says", True),
            ("have no verdict", None),
        )
    ]
