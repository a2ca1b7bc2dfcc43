"""Ranks the reviews of a file or a DataFrame by credibility."""

import os
from typing import Any

import pandas as pd

from crowdvoice.api.importing import Files
from crowdvoice.api.one_shot import OneShot
from crowdvoice.api.one_shot_files import Training
from crowdvoice.core.errors import UserError
from crowdvoice.core.parquet import to_frame, to_table
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.rank.settings import VECTOR_METHODS


def rank(
    reviews: Files,
    *,
    method: str | None = None,
    vectors: PathLike | None = None,
    train: Training | None = None,
    workspace: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    with_text: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """A row for each input row, in order: domain, item_id, review_id, credibility, rank, is_noise.

    Args:
        reviews: a DataFrame, or whatever else `read` takes.
        method: "paper" for Caps-Truth, or a rival. By default, the best in our benchmarks.
        vectors: a GloVe or word2vec file, for the methods that use word vectors.
        train: further reviews to fit the method on, such as the same authors' other reviews.
        workspace: use this workspace's champion.
        seed: seeds all training.
        device: "cpu", "cuda", or "auto" for a GPU if there is one.
        with_text: add each review's `text`.
        **reading: the keyword arguments of `read`.
    """
    if vectors is not None and method not in VECTOR_METHODS:
        raise UserError(
            f"Only these methods read --vectors: {', '.join(VECTOR_METHODS)}. "
            "Name one with --method, or drop --vectors."
        )
    options = {} if vectors is None else {"vectors": os.fspath(vectors)}
    shot = OneShot("rank", options, method, train, workspace, seed, device)
    answer = shot.answer(reviews, reading)
    ranked = _with_blank_rows(to_frame(answer.table), answer.rows)
    result = to_frame(to_table(ranked, shot.capability.schema))
    return result.assign(text=answer.rows["text"]) if with_text else result


def _with_blank_rows(ranked: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """In the order of `rows`. Those with no text are noise, and follow the rest of their item."""
    joined = rows[[*ITEM_KEY, "review_id"]].merge(ranked, how="left")
    in_order = joined.sort_values(["rank", "review_id"], na_position="last")
    filled = joined.fillna({"credibility": 0.0, "is_noise": True})
    return filled.assign(rank=in_order.groupby(ITEM_KEY).cumcount() + 1)
