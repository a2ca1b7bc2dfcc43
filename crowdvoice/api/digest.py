"""Digests of a file or a DataFrame."""

from typing import Any

import pandas as pd

from crowdvoice.api.importing import Files
from crowdvoice.api.one_shot import OneShot
from crowdvoice.api.one_shot_files import Training
from crowdvoice.core.errors import UserError
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.workspace import PathLike


def digest(
    reviews: Files,
    *,
    method: str | None = None,
    words: int | None = None,
    ratio: float | None = None,
    train: Training | None = None,
    workspace: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    **reading: Any,
) -> pd.DataFrame:
    """A row for each item: domain, item_id, digest, and its sentences as (review_id, start, end).

    Args:
        reviews: a DataFrame, or whatever else `read` takes.
        method: "paper" for TP-CCI, or a rival. By default, the best in our benchmarks.
        words: the most words in a digest; 70 by default.
        ratio: in place of `words`, pick sentences until they reach this share of the bytes.
        train: further reviews to fit the method on.
        workspace: use this workspace's champion, and its length unless one is given.
        seed: seeds all training.
        device: "cpu", "cuda", or "auto" for a GPU if there is one.
        **reading: the keyword arguments of `read`.
    """
    if words is not None and ratio is not None:
        raise UserError("--words and --ratio both set the length. Give one of them.")
    options: dict[str, Any] = {} if ratio is None else {"ratio": ratio}
    if words is not None:
        options = {"words": words, "ratio": None}
    shot = OneShot("digest", options, method, train, workspace, seed, device)
    table = shot.answer(reviews, reading).table
    return to_frame(table).assign(sentences=pd.Series(table["sentences"].to_pylist(), dtype=object))
