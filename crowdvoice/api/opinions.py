"""The opinions in a file or a DataFrame."""

from typing import Any

import pandas as pd

from crowdvoice.api.importing import Files
from crowdvoice.api.one_shot import OneShot
from crowdvoice.api.one_shot_files import Training
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.nlp.spans import with_texts
from crowdvoice.report.analysed import count_analysed


def opinions(
    reviews: Files,
    *,
    method: str | None = None,
    train: Training | None = None,
    workspace: PathLike | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    with_text: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """A row for each opinion: a span of a review's `field` that judges or asks for something.

    The result's `attrs` give the number of reviews `analysed` in each domain, and the number
    `not_analysed` for each reason.

    Args:
        reviews: a DataFrame, or whatever else `read` takes. Its ratings play no part.
        method: "lexicon" for the baseline. By default, our reader.
        train: further reviews for the encoder "fast" to be taught on.
        workspace: use this workspace's champion.
        encoder: "auto", "best", "fast", or "word2vec" (no download).
        seed: seeds all training.
        device: "cpu", "cuda", or "auto" for a GPU if there is one.
        with_text: add each span's `text`.
        **reading: the keyword arguments of `read`.
    """
    answer = OneShot("opinions", {}, method, train, workspace, seed, device, encoder).answer(
        reviews, reading
    )
    found = to_frame(answer.table)
    result = with_texts(found, answer.reviews) if with_text else found
    result.attrs.update(
        count_analysed(answer.reviews, len(answer.rows), [None] * len(answer.reviews))
    )
    return result
