"""A title for each review in a file or a DataFrame."""

from typing import Any

import pandas as pd

from crowdvoice.api.importing import Files
from crowdvoice.api.one_shot import OneShot
from crowdvoice.api.one_shot_files import Training
from crowdvoice.core.workspace import PathLike


def headline(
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
    """A row for each input row, in order: review_id, headline, sentiment.

    Every headline is generated. A row with no words has nulls. The result's `attrs` name the
    `method`, and give the number of reviews `analysed` in each domain and the number
    `not_analysed` for each reason.

    Args:
        reviews: a DataFrame, or whatever else `read` takes. Its titles, ratings and labels play
            no part.
        method: "paper" for seq2seq MMoE, or a rival. By default, our best.
        train: reviews with titles, and with ratings if there are any.
        workspace: use this workspace's champion.
        encoder: "auto", "best", "fast", "word2vec" (no download), or a transformer's folder.
        seed: seeds all training.
        device: "cpu", "cuda", or "auto" for a GPU if there is one.
        with_text: add each review's `text`.
        **reading: the keyword arguments of `read`.
    """
    shot = OneShot("headline", {}, method, train, workspace, seed, device, encoder)
    return shot.answer(reviews, reading).by_input_row(with_text, "no_words")
