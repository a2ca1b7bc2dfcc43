"""Finds the mentions that are best to quote, reading as few of them as it can.

A *contest* is among the mentions of one item, theme and sentiment.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdvoice.core.ids import strings
from crowdvoice.core.tallies import concatenated
from crowdvoice.report.insights import Insights
from crowdvoice.report.texts import stream_texts, take_few
from crowdvoice.trends.batches import Batch
from crowdvoice.trends.counts import are_listed, number_groups

# A quote of about this many bytes says something, and fits in a table, in either language.
QUOTE_BYTES = 60
SENTENCE_START = r"^(?:[A-Z][a-z ]|[一-鿿])"
SENTENCE_END = r"[.!。！]$"
ROUNDING = 1e-9
SIDE = ["theme_id", "sentiment"]
QUOTE_COLUMNS = ["item", "sentiment", "row", "id", "field", "start", "end", "text", "language"]

Scores = NDArray[np.float64]
Flags = NDArray[np.bool_] | bool


def rank_quotes(insights: Insights, wanted: pd.DataFrame) -> pd.DataFrame:
    """Mentions with their `text`, the clearest and most credible first.

    They include the best for each row of `wanted`, which has a `domain`, a `theme_id`, a
    `sentiment`, and an `item` that is null where any will do.
    """
    found = concatenated(_leaders(*each, wanted) for each in stream_texts(insights))
    return found.sort_index().sort_values("score", ascending=False, kind="stable")


def _contestants(
    mentions: pd.DataFrame, reviews: pd.DataFrame, wanted: pd.DataFrame
) -> pd.DataFrame:
    rows = reviews.index.get_indexer(pd.Index(mentions["row"]))
    # The other items of a domain compete as one.
    items = reviews["item"].where(reviews["item"].isin(wanted["item"]))
    rivals = mentions[SIDE].assign(domain=reviews["domain"].array[rows], item=items.array[rows])
    contests, examples = number_groups(rivals, ["domain", "item", *SIDE])
    held, is_open = rivals.take(examples), wanted["item"].isna()
    of_items = are_listed(held, wanted.loc[~is_open, ["item", *SIDE]])
    is_wanted = of_items | are_listed(held, wanted.loc[is_open, ["domain", *SIDE]])
    # The other mentions of a contestant's review may share its span.
    is_near = np.isin(rows, rows[is_wanted[contests]], kind="table")
    near, rows, contests = mentions[is_near], rows[is_near], contests[is_near]
    spans, _ = number_groups(near, ["place", "field", "start"])
    return near.assign(
        contest=contests,
        clarity=20 * (near["p_positive"].fillna(0.5) - 0.5).abs(),
        credibility=reviews["credibility"].fillna(0).to_numpy()[rows],
        is_shared=np.bincount(spans)[spans] > 1,
    )[is_wanted[contests]]


def _leaders(batch: Batch, written: pa.Table, wanted: pd.DataFrame) -> pd.DataFrame:
    """The best of each contest in this batch, and those that equal them."""
    reviews = batch["reviews"]
    mentions = _contestants(batch["mentions"], reviews, wanted)
    contests = mentions["contest"].to_numpy()
    best = np.full(contests.max(initial=0) + 1, -np.inf)
    # A character is at least a byte.
    sizes = np.maximum((mentions["end"] - mentions["start"]).to_numpy(), QUOTE_BYTES)
    ceilings = _scores(mentions, sizes, is_start=True, is_end=True, has_name=True) + ROUNDING
    is_favourite = ceilings == pd.Series(ceilings).groupby(contests).transform("max").to_numpy()
    fields = pa.chunked_array([*written["text"].chunks, *written["title"].chunks], pa.string())
    scores, texts = np.full(len(mentions), np.nan), np.empty(len(mentions), object)
    # The favourites go first, and most of the others then cannot win whatever they say.
    for is_turn in (is_favourite, ~is_favourite):
        at = np.flatnonzero(is_turn & (ceilings >= best[contests]))
        own = mentions.take(at)
        sources = own["place"] + len(written) * (own["field"] == "title")
        wholes = strings(take_few(fields, sources.to_numpy()))
        spans = zip(wholes, own["start"].tolist(), own["end"].tolist(), strict=True)
        texts[at] = said = [whole[start:end] for whole, start, end in spans]
        scores[at] = _scores_of_texts(own, said)
        np.maximum.at(best, contests[at], scores[at])
    leads = scores >= best[contests]
    found = mentions[leads].assign(score=scores[leads], text=pd.array(texts[leads], dtype=str))
    return found.join(reviews[["id", "domain", "item", "language"]], on="row")


def _scores_of_texts(mentions: pd.DataFrame, texts: list[str]) -> Scores:
    themes = mentions["theme"].cat
    stems = np.array([name[:5] for name in themes.categories.tolist()], object)[themes.codes]
    said = pa.array(texts, pa.string())
    return _scores(
        mentions,
        np.asarray(pc.binary_length(said)),
        is_start=np.asarray(pc.match_substring_regex(said, SENTENCE_START)),
        is_end=np.asarray(pc.match_substring_regex(said, SENTENCE_END)),
        has_name=np.fromiter(map(str.__contains__, map(str.lower, texts), stems), bool),
    )


def _scores(
    mentions: pd.DataFrame,
    sizes: NDArray[np.int32],
    is_start: Flags,
    is_end: Flags,
    has_name: Flags,
) -> Scores:
    scores: Scores = (
        mentions["clarity"].to_numpy()
        + 0.5 * (mentions["credibility"].to_numpy() + is_end + has_name)
        + is_start
        - np.abs(sizes / QUOTE_BYTES - 1)
        - mentions["is_shared"].to_numpy()
    )
    return scores
