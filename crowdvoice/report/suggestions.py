"""Generated comments. They stay apart from the reviews, and so from every count and search."""

from typing import Any

import pandas as pd

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records

MAX_WAITING = 50


def drafts_for(insights: Insights, items: pd.DataFrame) -> dict[str, list[Record]]:
    drafts = insights.table("suggest", [*ITEM_KEY, "grade", "comment"])
    return grouped(drafts.merge(items[[*ITEM_KEY, "item"]]), "item")


def describe_waiting(insights: Insights) -> dict[str, Any]:
    """The items that have drafts and no reviews."""
    unreviewed = insights.items[insights.items["reviews"] == 0]
    drafts = drafts_for(insights, unreviewed)
    shown = records(unreviewed[unreviewed["item"].isin(drafts)][:MAX_WAITING])
    waiting = [item | {"drafts": drafts[item["item"]]} for item in shown]
    return {"waiting": waiting, "waiting_count": len(drafts)}
