"""Headlines for the languages that no method knows: a review's clearest opinion, as it stands."""

import re

import numpy as np
import pandas as pd

from crowdvoice.core.language import UNDETERMINED
from crowdvoice.core.text import clean
from crowdvoice.models.headline.guard import first_words, is_too_long
from crowdvoice.models.nlp.lines import Lines, as_title
from crowdvoice.models.nlp.opinions import OPINIONS, review_log_odds
from crowdvoice.models.nlp.phrases import MAX_WORDS
from crowdvoice.models.nlp.spans import with_texts
from crowdvoice.models.training.context import Request

# Of two opinions that are about as clear, the longer says more, up to so many characters.
FULL_CHARACTERS, LENGTH_WEIGHT = 30, 0.2


def quote_opinions(reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
    """A review with no opinion short enough gets its first words. One with no letters gets none."""
    is_negative = review_log_odds(reviews, request.upstream) < 0
    sides = reviews[["review_id"]].assign(sentiment=np.where(is_negative, "negative", "positive"))
    opinions = request.upstream[OPINIONS].merge(sides)
    agreeing = with_texts(opinions[opinions["field"] == "text"], reviews.assign(title=None))
    drafts = pd.Series(list(map(_as_headline, agreeing["text"])), agreeing.index, str)
    length = LENGTH_WEIGHT * (drafts.str.len() / FULL_CHARACTERS).clip(upper=1)
    rated = agreeing.assign(
        headline=drafts, merit=agreeing[["p_negative", "p_positive"]].max(axis=1) + length
    )
    fitting = rated.loc[[bool(each) and not is_too_long(each) for each in drafts]]
    best = fitting.sort_values(["merit", "start"], ascending=[False, True]).drop_duplicates(
        "review_id"
    )
    found = sides.merge(best[["review_id", "headline"]], how="left")
    found["headline"] = found["headline"].astype(str)
    if (is_open := found["headline"].isna().to_numpy()).any():
        openings = first_words(Lines.of(reviews[is_open]), MAX_WORDS)
        found.loc[is_open, "headline"] = list(map(_cut_to_fit, openings))
    found.loc[(reviews["language"] == UNDETERMINED).to_numpy(), ["headline", "sentiment"]] = None
    return found


def _cut_to_fit(opening: str) -> str:
    """A lone symbol counts to the limit, and so does the length of a script with no spaces."""
    while is_too_long(opening):
        opening = opening.rpartition(" ")[0] or opening[:-1]
    return opening


def _as_headline(opinion: str) -> str:
    """One that is too long keeps its first clause."""
    whole = as_title(clean(opinion))
    return re.split(r"[,;:、،]\s*(?=\D)", whole)[0] if is_too_long(whole) else whole
