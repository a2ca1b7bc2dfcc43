"""Which reviews count as analysed. Only those are in the base of a share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crowdvoice.core.language import READS_ANY_LANGUAGE, SUPPORTED_LANGUAGES, UNDETERMINED
from crowdvoice.report.wording import translatable

# Why a review was not analysed. Each phrase follows a count, as in "3 with no words".
REASONS = {
    "no_words": translatable("with no words"),
    "unsupported_language": translatable("in a language other than English or Chinese"),
    "not_scored": translatable("still waiting for analysis"),
}
# The sentiment command has one more reason. The report never shows it, so it is not translated.
SENTIMENT_REASONS = {**REASONS, "no_opinion": "with no opinion"}


def why_not_analysed(
    languages: "pd.Series[str]",
    is_unscored: NDArray[np.bool_] | bool = False,
    facts: Mapping[str, Any] | None = None,
) -> "pd.Categorical[str]":
    """The first of the `REASONS` that holds, or null. `facts` are those of the themes model."""
    reads_any = bool(facts and facts.get(READS_ANY_LANGUAGE))
    is_readable = languages.isin(SUPPORTED_LANGUAGES) | reads_any
    holds = [languages == UNDETERMINED, ~is_readable, is_unscored]
    codes = np.select(holds, list(range(len(REASONS))), -1)
    return pd.Categorical.from_codes(codes, pd.Index(list(REASONS)))


def count_analysed(
    reviews: pd.DataFrame, rows_read: int, reasons: Any
) -> dict[str, dict[str, int]]:
    """How many were `analysed` by domain, and `not_analysed` by reason.

    `reviews` are prepared, so they lack those of the rows read that had no text. `reasons`
    has one for each, or null.
    """
    reasons = pd.Categorical(reasons, list(SENTIMENT_REASONS))
    analysed = reviews.loc[pd.isna(reasons), "domain"].value_counts()
    left_out = pd.Series(reasons).value_counts()
    left_out["no_words"] += rows_read - len(reviews)
    return {
        "analysed": {str(domain): count for domain, count in analysed.items()},
        "not_analysed": {str(reason): count for reason, count in left_out.items() if count},
    }


def describe_reasons(counts: Mapping[str, int]) -> str:
    held = (
        f"{counts[name]:,} {said}" for name, said in SENTIMENT_REASONS.items() if counts.get(name)
    )
    return ", and ".join(held)
