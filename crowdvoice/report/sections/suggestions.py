"""Generated comments. They stay apart from the reviews, and so from every count and search."""

import re

import pandas as pd
import pyarrow.compute as pc

from crowdvoice.core.ids import strings
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.text import count_words
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.report.texts import stream_texts

MAX_WAITING = 50
# Many people write "Works as it should". A longer sentence is its writer's own.
COMMONPLACE_WORDS = 5
SENTENCE_END, NOT_A_LETTER = "[.!?。！？]", r"[^\pL]+"
# Arrow's patterns slow down as they grow.
PASSAGES_AT_ONCE = 200


def describe_drafts(
    insights: Insights, shown: pd.DataFrame
) -> tuple[dict[str, list[Record]], Record]:
    """By item, the drafts for the graded works that are shown; and the items with no reviews."""
    items = insights.items
    drafts = insights.table("suggest", [*ITEM_KEY, "grade", "comment"])
    drafts = drafts.merge(items[[*ITEM_KEY, "item"]])
    waiting = items[(items["reviews"] == 0) & items["item"].isin(drafts["item"])]
    works = shown[shown["grade"].notna() | shown["item"].isin(_graded_by_comments(insights))]
    wanted = drafts[drafts["item"].isin([*works["item"], *waiting["item"][:MAX_WAITING]])]
    copies = find_copies(insights, wanted["comment"].unique().tolist())
    own = grouped(wanted[~wanted["comment"].isin(copies)], "item")
    listed = [x | {"drafts": own[x["item"]]} for x in records(waiting) if x["item"] in own]
    return own, {"waiting": listed, "waiting_count": len(waiting)}


def find_copies(insights: Insights, drafts: list[str]) -> list[str]:
    """Those that some review holds whole, or of which it holds a long sentence."""
    passages = {draft: _passages(draft) for draft in drafts}
    every, said = sorted({x for own in passages.values() for x in own}), set()
    for _, written in stream_texts(insights) if every else ():
        texts = pc.replace_substring_regex(pc.utf8_lower(written["text"]), NOT_A_LETTER, "")
        for start in range(0, len(every), PASSAGES_AT_ONCE):
            some = every[start : start + PASSAGES_AT_ONCE]
            hits = "\n".join(strings(texts.filter(pc.match_substring_regex(texts, "|".join(some)))))
            said |= {each for each in some if each in hits}
    return [draft for draft, own in passages.items() if said.intersection(own)]


def _passages(draft: str) -> list[str]:
    """Only their letters, so that neither case nor punctuation hides a copy."""
    long = (x for x in re.split(SENTENCE_END, draft) if count_words(x) > COMMONPLACE_WORDS)
    return ["".join(filter(str.isalpha, each.lower())) for each in (draft, *long)]


def _graded_by_comments(insights: Insights) -> "pd.Series[str]":
    """The items whose comments all have a grade of their own, which no rating or label gave."""
    is_graded = "bool_and(grade IS NOT NULL AND rating IS NULL AND label IS NULL)"
    items = insights.reviews.totals(["item"], is_graded=is_graded)
    return items["item"][items["is_graded"]]
