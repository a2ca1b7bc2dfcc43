"""A random draw of mentions, checked against the verdicts that a language model gave on them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from crowdvoice.core.hashing import hash_fraction

VERDICTS = Path(__file__).with_name("theme_verdicts.jsonl")
MENTION = ["review_id", "field", "start", "end", "theme", "sentiment"]
DRAWN_FROM_EACH = 100


def draw(mentions: pd.DataFrame) -> pd.DataFrame:
    """By hash, so that a change to the method leaves most of the draw, and its verdicts, alone."""
    lots = [hash_fraction(*each) for each in mentions[MENTION[:-1]].astype(str).to_numpy().tolist()]
    return mentions.assign(lot=lots).nsmallest(DRAWN_FROM_EACH, "lot")[MENTION]


def audit(mentions: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    """A drawn mention with no verdict counts as wrong."""
    verdicts = pd.read_json(VERDICTS, lines=True, dtype={"review_id": str})
    drawn = {name: draw(each).merge(verdicts, how="left") for name, each in mentions.items()}
    drawn["both"] = pd.concat(drawn.values())
    for name, each in drawn.items():
        yield {
            "method": f"right in theme, polarity and product: {name}",
            "percent": 100 * each["verdict"].eq("right").mean(),
        }
    yield {"method": "with no verdict", "percent": 100 * drawn["both"]["verdict"].isna().mean()}
