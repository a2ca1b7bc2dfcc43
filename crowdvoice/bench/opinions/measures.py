"""Scores found opinions by sentence, so that tight and loose spans compete."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from crowdvoice.bench.opinions.examples import TEXT, Example, Marking
from crowdvoice.bench.saved_runs import Row
from crowdvoice.models.opinions.scores import NEGATIVE, POSITIVE, SENTIMENTS

BINS = 10
_SENTENCE = re.compile(r"[^.!?。！？\n]+[.!?。！？\n]*")


def figures(examples: Sequence[Example], found: pd.DataFrame) -> Row:
    """Out of 100. `found` has spans whose `review_id` is their example's number.

    A sentence is a complaint if a negative mark starts in it, and is found if a negative span
    overlaps it. Its probability is the highest of the spans that overlap it, or else 0.
    """
    rows = marked_sentences(examples).reset_index()
    spans = found[found["field"] == "text"].astype({"review_id": int})
    met = rows.merge(spans, on="review_id")
    met = met[(met["start"] < met["to"]) & (met["end"] > met["from"])]
    row: Row = {}
    for name, kind in (("complaints", NEGATIVE), ("praise", POSITIVE)):
        is_found = rows["index"].isin(met.loc[met["sentiment"] == SENTIMENTS[kind], "index"])
        row[name] = _f1((is_found & rows[name]).sum(), is_found.sum(), rows[name].sum())
    if "p_negative" in found:
        said = met.groupby("index")["p_negative"].max().reindex(rows.index, fill_value=0)
        gaps = np.bincount(
            (said * BINS).clip(upper=BINS - 1).astype(int), said - rows["complaints"]
        )
        row["calibration error"] = 100 * np.abs(gaps).sum() / len(rows)
    if examples[0].marking is not Marking.TARGETS:
        marked = {
            (at, mark.start, mark.end, SENTIMENTS[mark.kind])
            for at, each in enumerate(examples)
            for mark in each.marks
            if mark.field == TEXT
        }
        given = set(
            spans[["review_id", "start", "end", "sentiment"]].itertuples(index=False, name=None)
        )
        row["exact spans"] = _f1(len(marked & given), len(given), len(marked))
    return row


def marked_sentences(examples: Sequence[Example]) -> pd.DataFrame:
    """Each one's place, `text`, and whether it has `complaints` and `praise`."""
    rows = []
    for at, example in enumerate(examples):
        text, marks = example.text, [mark for mark in example.marks if mark.field == TEXT]
        # A set that marks only targets gives one sentence as a review.
        is_one = example.marking is Marking.TARGETS
        for start, end in (
            [(0, len(text))] if is_one else (x.span() for x in _SENTENCE.finditer(text))
        ):
            kinds = {mark.kind for mark in marks if start <= mark.start < end}
            rows.append((at, start, end, text[start:end], NEGATIVE in kinds, POSITIVE in kinds))
    return pd.DataFrame(rows, columns=["review_id", "from", "to", "text", "complaints", "praise"])


def _f1(right: float, found: float, marked: float) -> float:
    return 200 * right / max(found + marked, 1)
