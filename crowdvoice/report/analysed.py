"""Which reviews count as analysed. Only those are in the base of a share."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from crowdvoice.core.language import SUPPORTED_LANGUAGES, UNDETERMINED
from crowdvoice.core.parquet import PROVENANCE_KEY, read_parquet, write_parquet

# Why a review was not analysed. Each phrase follows a count, as in "3 with no words".
REASONS = {
    "no_words": "with no words",
    "unsupported_language": "in a language other than English or Chinese",
    "not_scored": "still waiting for analysis",
}
# Their methods answer for any text, and read another language as if it were English.
GUESSING = ("sentiment", "headline")


def why_not_analysed(
    languages: "pd.Series[str]", is_unscored: NDArray[np.bool_] | bool = False
) -> "pd.Categorical[str]":
    """The first of the `REASONS` that holds, or null for a review that was analysed."""
    holds = [languages == UNDETERMINED, ~languages.isin(SUPPORTED_LANGUAGES), is_unscored]
    codes = np.select(holds, list(range(len(REASONS))), -1)
    return pd.Categorical.from_codes(codes, pd.Index(list(REASONS)))


def count_analysed(
    reviews: pd.DataFrame, rows_read: int, is_unscored: NDArray[np.bool_] | bool = False
) -> dict[str, dict[str, int]]:
    """How many were `analysed` by domain, and `not_analysed` by reason.

    `reviews` are prepared, so they lack those of the rows read that had no text.
    """
    reasons = why_not_analysed(reviews["language"], is_unscored)
    analysed = reviews.loc[pd.isna(reasons), "domain"].value_counts()
    left_out = pd.Series(reasons).value_counts()
    left_out["no_words"] += rows_read - len(reviews)
    return {
        "analysed": {str(domain): count for domain, count in analysed.items()},
        "not_analysed": {str(reason): count for reason, count in left_out.items() if count},
    }


def describe_reasons(counts: Mapping[str, int]) -> str:
    held = (f"{counts[name]:,} {said}" for name, said in REASONS.items() if counts.get(name))
    return ", and ".join(held)


def without_guesses(answers: pa.Table, reviews: pd.DataFrame) -> pa.Table:
    """A table with a row a review, with nulls for the `reviews` that no method can read."""
    is_unread = pd.notna(why_not_analysed(reviews["language"]))
    unread = pa.array(reviews.loc[is_unread, "review_id"], pa.string())
    is_guess = pc.is_in(answers["review_id"], unread)
    columns = [
        column if name == "review_id" else pc.if_else(is_guess, None, column)
        for name, column in zip(answers.column_names, answers.columns, strict=True)
    ]
    return pa.table(columns, schema=answers.schema)


def withhold_guesses(folder: Path) -> None:
    """From a folder of tables that is about to be published."""
    reviews = read_parquet(folder / "reviews.parquet", ["review_id", "language"]).to_pandas()
    for path in (folder / f"{name}.parquet" for name in GUESSING):
        if path.exists():
            made_from = json.loads(pq.read_schema(path).metadata.get(PROVENANCE_KEY, "null"))
            write_parquet(path, without_guesses(read_parquet(path), reviews), made_from)
