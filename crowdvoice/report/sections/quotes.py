"""Finds the mentions that are best to quote, reading as few of them as it can.

A *contest* is among the mentions of one theme and sentiment, in an item or in a whole domain.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdvoice.core.ids import strings
from crowdvoice.report.insights import Insights
from crowdvoice.report.texts import stream_texts, take_few

# A quote of about this many bytes says something, and fits in a table, in either language.
QUOTE_BYTES = 60
SENTENCE_START = r"^(?:[A-Z][a-z ]|[一-鿿])"
SENTENCE_END = r"[.!。！]$"
ROUNDING = 1e-9
SIDE = ["theme_id", "sentiment"]
QUOTE_COLUMNS = ["item", "sentiment", "row", "id", "field", "start", "end", "text", "language"]
# In one partition. Another mention of a contestant's review may share its span.
CONTESTANTS = """
    FROM (
        WITH said AS NOT MATERIALIZED (FROM mentions WHERE place >= {0} AND place < {1}),
        rivals AS (
            SELECT said.*, id, domain, item, language, coalesce(credibility, 0) AS credibility,
                20 * abs(coalesce(said.p_positive, 0.5) - 0.5) AS clarity, place - {0} AS at
            FROM said JOIN own USING (place) SEMI JOIN {2} USING (domain, theme_id, sentiment)
            WHERE own.place >= {0} AND own.place < {1}
        ),
        contestants AS (
            SELECT rivals.*, contest FROM rivals JOIN {2} USING (item, theme_id, sentiment)
            UNION ALL SELECT rivals.*, contest
            FROM rivals JOIN (FROM {2} WHERE item IS NULL) USING (domain, theme_id, sentiment)
        )
        FROM contestants JOIN (
            SELECT place, field, start, count(*) > 1 AS is_shared
            FROM said SEMI JOIN contestants USING (place) GROUP BY ALL
        ) USING (place, field, start)
    )
"""

Scores = NDArray[np.float64]
Flags = NDArray[np.bool_] | bool


def rank_quotes(insights: Insights, wanted: pd.DataFrame) -> pd.DataFrame:
    """Mentions with their `text`, the clearest and most credible first.

    They include the best for each row of `wanted`, which has a `domain`, a `theme_id`, a
    `sentiment`, and an `item` that is null where any will do.
    """
    contests, best = wanted.assign(contest=range(len(wanted))), np.full(len(wanted), -np.inf)
    found = []
    for places, written in stream_texts(insights):
        mentions = insights.reviews.rows(CONTESTANTS, places.start, places.stop, contests)
        found.append(_leaders(mentions, written, best))
    return pd.concat(found).sort_values(["score", "turn"], ascending=[False, True])


def _leaders(mentions: pd.DataFrame, written: pa.Table, best: Scores) -> pd.DataFrame:
    """Those that reach their contest's `best` score so far, which they raise."""
    contests = mentions["contest"].to_numpy()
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
        sources = own["at"] + len(written) * (own["field"] == "title")
        wholes = strings(take_few(fields, sources.to_numpy()))
        spans = zip(wholes, own["start"].tolist(), own["end"].tolist(), strict=True)
        texts[at] = said = [whole[start:end] for whole, start, end in spans]
        scores[at] = _scores_of_texts(own, said)
        np.maximum.at(best, contests[at], scores[at])
    leads = scores >= best[contests]
    return mentions[leads].assign(score=scores[leads], text=pd.array(texts[leads], dtype=str))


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
